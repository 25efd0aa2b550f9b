import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { settlesWithin } from "@roslin/base";
import { type Home, identify, isAlive, type ProcessId, randomId, readJson, replaceFile } from "@roslin/system";

/** Time for the command that started the keeper to come in. */
const FIRST_GUEST_MS = 5000;
/** After a guest was killed: time for its worker and runner to stop, and for its swarm to be recorded as paused. */
const AFTER_DEATH_MS = 1500;
const ANSWER_MS = 10_000;
const GOODBYE_MS = 40_000;

/** Loopback TCP with a token, because the path of a Unix socket is limited to about 100 bytes. */
interface Address {
  keeper: ProcessId | null;
  port: number;
  token: string;
}

function addressFile(home: Home): string {
  return join(home.folder("keeper"), "address.json");
}

/**
 * The keeper's side. A command is a guest for as long as its connection is open, so a killed one leaves too. A guest
 * sends the token and is told the broker's URL. `emptied` resolves when the last has left, and then no more get in.
 */
export async function openDoor(home: Home, brokerUrl: string): Promise<{ emptied: Promise<unknown> }> {
  const token = randomId(16);
  const guests = new Set<Socket>();
  const shut = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const shutIfEmpty = (afterMs: number) => {
    clearTimeout(timer);
    timer = setTimeout(() => guests.size === 0 && shut.abort(), afterMs);
  };

  const server = createServer((socket) => {
    socket.on("error", () => {}).on("close", () => guests.delete(socket) && shutIfEmpty(AFTER_DEATH_MS));
    createInterface({ input: socket })
      .on("error", () => {})
      .on("line", (line) => {
        if (line === token && !shut.signal.aborted) {
          guests.add(socket);
          socket.write(`${brokerUrl}\n`);
        } else if (guests.delete(socket) && guests.size === 0) {
          // The last guest's connection stays open, and closes with this process. That is how it knows all has stopped.
          shut.abort();
        } else {
          socket.destroy();
        }
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address: Address = { keeper: identify(process.pid), port: (server.address() as AddressInfo).port, token };
  replaceFile(addressFile(home), JSON.stringify(address));
  shutIfEmpty(FIRST_GUEST_MS);
  return { emptied: once(shut.signal, "abort") };
}

export interface Visit {
  brokerUrl: string;
  /** Resolves when the connection has closed, for whatever reason. */
  closed: Promise<unknown>;
  /** For the last guest, resolves when the keeper and all that it kept have ended. */
  leave(): Promise<void>;
}

/** The command's side. `absent`: there is no keeper. `refused`: there is one, and it is stopping. */
export async function knock(home: Home): Promise<Visit | "absent" | "refused"> {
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
    await settlesWithin(closed, GOODBYE_MS);
    socket.destroy();
  };
  return { brokerUrl, closed, leave };
}
