import { messageOf } from "@roslin/base";
import { type Context, LocalNodes, Session } from "@roslin/daemon";
import { isolates, modelName, parseModelName } from "@roslin/protocol";
import { isCurrent, NATS_SERVER, obtain, runProgram } from "@roslin/system";
import type { Finding } from "./api/roslin.ts";

/** Tries each thing that a run needs. Like a run, it fetches nats-server and bubblewrap if they are missing. */
export async function diagnose(context: Context): Promise<Finding[]> {
  const { home, env, progress } = context;
  const findings: Finding[] = [
    { name: "node", status: "ok", detail: `${process.version} on ${process.platform} ${process.arch}` },
  ];
  const check = async (name: string, look: () => Promise<string | null> | string, ifAbsent = "") => {
    try {
      const detail = await look();
      findings.push({ name, status: detail === null ? "absent" : "ok", detail: detail ?? ifAbsent });
      return true;
    } catch (error) {
      findings.push({ name, status: "broken", detail: messageOf(error) });
      return false;
    }
  };
  if (!(await check("home", () => home.folder()))) return findings;

  const findServer = async () => {
    const program = await obtain(NATS_SERVER, env, progress);
    const version = (await runProgram(program, ["--version"])).replace("nats-server:", "").trim();
    const old = ". It cannot flush each record, so after a power cut clones learn what ran from the runner's log";
    return `${version} at ${program}${(await isCurrent(NATS_SERVER, program)) ? "" : old}`;
  };
  if (env.ROSLIN_NATS_URL || (await check("nats-server", findServer))) await check("stack", () => tryStack(context));

  const nodes = new LocalNodes(context);
  try {
    const kinds = await nodes.runner.call("probe", null);
    const hasSandbox = kinds.some(({ kind, usable }) => usable && isolates(kind));
    for (const { kind, usable, detail } of kinds)
      findings.push({ name: kind, status: usable ? "ok" : hasSandbox ? "absent" : "broken", detail });
    // A local model is gigabytes, which only a run should fetch.
    const findModel = () =>
      env.ROSLIN_MODEL && parseModelName(env.ROSLIN_MODEL).provider === "local"
        ? `${env.ROSLIN_MODEL}, which is fetched and loaded by the first run`
        : nodes.worker
            .call("resolve", { model: null, priced: false })
            .then((model) => model && modelName(model.profile));
    await check(
      "model",
      findModel,
      "None is configured, so only commands can run. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model local.",
    );
  } finally {
    await nodes.stop();
  }
  return findings;
}

async function tryStack(context: Context): Promise<string> {
  const session = await Session.connect(context);
  await session.list().finally(() => session.close());
  return session.isLocal ? "the broker and the supervisor start and answer" : "the cluster at ROSLIN_NATS_URL answers";
}
