import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { settlesWithin, sleep } from "@roslin/base";
import { type Home, identify, isAlive, type ProcessId, randomId, readJson, replaceFile } from "@roslin/system";

/** Holds the daemon's lock and address. Every release has to use this name, or two daemons could run one home's broker. */
export const DAEMON_FOLDER = "keeper";

/** Time for the command that started the daemon to connect. */
const FIRST_CLIENT_MS = 5000;
/** After a client was killed: time for its worker and runner to stop, and for its swarm to be recorded as paused. */
const AFTER_DEATH_MS = 1500;
/** How long the last client waits for notifications that are about to be sent. */
const FINISH_MS = 3000;
/** How often a daemon with no client checks whether its notifications have been sent. */
const PENDING_MS = 1000;
const ANSWER_MS = 10_000;
const LEAVE_MS = 40_000;

/** Loopback TCP with a token, because the path of a Unix socket is limited to about 100 bytes. */
interface Address {
  /** The daemon's process. */
  keeper: ProcessId | null;
  port: number;
  token: string;
}

function addressFile(home: Home): string {
  return join(home.folder(DAEMON_FOLDER), "address.json");
}

/**
 * The daemon's side. A command is a client for as long as its connection is open, so a killed one leaves too. A client
 * sends the token and is told the broker's URL. `emptied` resolves when the last has left and no work is `pending`, and
 * then no more are accepted.
 */
export async function serveControlSocket(
  home: Home,
  brokerUrl: string,
  pending: () => Promise<"soon" | "later" | null>,
): Promise<{ emptied: Promise<unknown> }> {
  const token = randomId(16);
  const clients = new Set<Socket>();
  const closing = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const closeIfEmpty = (afterMs: number) => {
    clearTimeout(timer);
    timer = setTimeout(close, afterMs);
  };
  // The connection of a client that is `leaving` stays open, and closes with this process. That is how it knows that all
  // has stopped. It is kept a moment for work that is nearly done, since a CI job's end kills whatever it has left.
  const close = async (leaving?: Socket) => {
    let work = await pending();
    for (
      const untilMs = performance.now() + FINISH_MS;
      leaving && work === "soon" && clients.size === 0 && performance.now() < untilMs;
      work = await pending()
    )
      await sleep(FINISH_MS / 100);
    if (clients.size === 0 && work === null) return closing.abort();
    leaving?.destroy();
    if (clients.size === 0) closeIfEmpty(PENDING_MS);
  };

  const server = createServer((socket) => {
    socket.on("error", () => {}).on("close", () => clients.delete(socket) && closeIfEmpty(AFTER_DEATH_MS));
    createInterface({ input: socket })
      .on("error", () => {})
      .on("line", (line) => {
        if (line === token && !closing.signal.aborted) {
          clients.add(socket);
          socket.write(`${brokerUrl}\n`);
        } else if (clients.delete(socket) && clients.size === 0) {
          void close(socket);
        } else {
          socket.destroy();
        }
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address: Address = { keeper: identify(process.pid), port: (server.address() as AddressInfo).port, token };
  replaceFile(addressFile(home), JSON.stringify(address));
  closeIfEmpty(FIRST_CLIENT_MS);
  return { emptied: once(closing.signal, "abort") };
}

export interface DaemonConnection {
  brokerUrl: string;
  /** Resolves when the connection has closed, for whatever reason. */
  closed: Promise<unknown>;
  /** For the last client, resolves when the daemon, the supervisor and the broker have ended. */
  leave(): Promise<void>;
}

/** The command's side. `absent`: there is no daemon. `refused`: there is one, and it is stopping. */
export async function connectToDaemon(home: Home): Promise<DaemonConnection | "absent" | "refused"> {
  const address = readJson<Address>(addressFile(home));
  if (!address?.keeper || !isAlive(address.keeper)) return "absent";
  const socket = connect(address.port, "127.0.0.1").on("error", () => {});
  const closed = new Promise<null>((resolve) => socket.once("close", () => resolve(null)));
  const told = new Promise<string>((resolve) =>
    createInterface({ input: socket })
      .on("error", () => {})
      .once("line", resolve),
  );
  socket.write(`${address.token}\n`);
  const answer = Promise.race([told, closed]);
  const brokerUrl = (await settlesWithin(answer, ANSWER_MS)) ? await answer : null;
  if (brokerUrl === null) {
    socket.destroy();
    return "refused";
  }
  const leave = async () => {
    socket.write("leave\n");
    await settlesWithin(closed, LEAVE_MS);
    socket.destroy();
  };
  return { brokerUrl, closed, leave };
}
