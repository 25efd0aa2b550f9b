import { resolve } from "node:path";
import { RoslinError } from "@roslin/base";
import type { Connection } from "@roslin/protocol";
import { readTextFile } from "@roslin/system";
import type { Context } from "../context.ts";
import { fetchAuthority } from "./pin.ts";

const FILES = ["ROSLIN_NATS_CREDS", "ROSLIN_NATS_CA", "ROSLIN_NATS_CERT", "ROSLIN_NATS_KEY"] as const;
const MAX_REPLICAS = 5;

/** The cluster that the environment names. */
export async function connectionIn({ env, cwd }: Context): Promise<Connection> {
  const url = env.ROSLIN_NATS_URL?.trim().replace(/^(["'])(.*)\1$/, "$2") ?? "";
  const [first = ""] = url.split(",");
  const parsed = URL.canParse(first) ? new URL(first) : null;
  const [creds, ca, cert, key] = FILES.map((name) => {
    const path = env[name] && resolve(cwd, env[name]);
    return path ? { path, text: readTextFile(path) } : undefined;
  });
  const replicas = env.ROSLIN_NATS_REPLICAS ? Number(env.ROSLIN_NATS_REPLICAS) : undefined;
  if (replicas !== undefined && !(Number.isInteger(replicas) && replicas >= 1 && replicas <= MAX_REPLICAS))
    throw new RoslinError("bad_input", `ROSLIN_NATS_REPLICAS takes a number from 1 to ${MAX_REPLICAS}.`);

  const pin = parsed?.searchParams.get("pin");
  const pinned = parsed && pin ? { ca: await fetchAuthority(parsed, pin), isPinned: true } : undefined;
  const own = (ca || cert || key) && { ca: ca?.text, cert: cert?.text, key: key?.text };
  const isWatcher = parsed?.username === "watcher" || parsed?.searchParams.has("watch");
  return { url, creds: creds?.path, tls: pinned ?? own, replicas, isWatcher };
}
