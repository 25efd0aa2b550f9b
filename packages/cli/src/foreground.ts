import { bringBack, hasEnded, isInForeground, type LogLine, messageOf, type Run, type Status } from "@roslin/client";
import { writeReport } from "@roslin/dashboard";
import { EXIT, type Invocation } from "./command.ts";
import { catchInterrupts } from "./interrupt.ts";
import { LogPrinter } from "./render/log.ts";
import { describeEnd } from "./render/swarm.ts";
import { Summary } from "./summary.ts";
import { takeFeedback } from "./talk/feedback.ts";

/** Streams a swarm until it ends or pauses, prints how it stands, and returns the exit code for that. */
export async function foreground(
  run: Run,
  { context, console }: Invocation,
  onInterrupt: "pause" | "leave",
): Promise<number> {
  const interrupts = catchInterrupts();
  interrupts.signal.addEventListener("abort", () => {
    if (onInterrupt === "leave") return;
    console.note("Pausing…");
    // If the supervisor cannot be told, the loss of the pair tells it.
    run.client
      .pause({ swarm: run.swarm, clone: run.clone ?? undefined }, "it was interrupted")
      .catch(() => run.release());
  });

  const printer = new LogPrinter(
    console.err.colors,
    "brief",
    run.spec.clones.map(({ name }) => name),
  );
  const isLive = console.err.isTerminal && context.env.TERM !== "dumb" && isInForeground();
  const canType = console.isAttended && !run.client.connection.isWatcher;
  const summary: Summary | null = isLive
    ? new Summary(console.err, canType ? () => seat?.isOpen && seat.redraw() : null)
    : null;
  const seat = canType ? takeFeedback(run, console, () => summary?.rows ?? []) : null;
  // The seat puts a person's questions itself, whole.
  const isPut = ({ type, to }: LogLine) => seat?.isOpen && type === "question" && !to;
  const view = await run
    .watch({
      onLine: (line) => isPut(line) || console.err.print(...printer.lines(line)),
      onState(swarm) {
        seat?.see(swarm);
        summary?.see(swarm);
      },
      isAttended: seat !== null,
      signal: onInterrupt === "leave" ? interrupts.signal : undefined,
    })
    .finally(() => Promise.all([summary?.close(), seat?.close(), run.release()]));

  const { key, swarm: name, spec } = run;
  const files = await bringBack(run.client, { key, name, spec, createdAtMs: Date.parse(view.created) }, (text) =>
    console.warn(text),
  );
  if (files === null && spec.workspace.origin !== null)
    console.note(`To get its files: roslin pull ${name} --to FOLDER`);
  const report = await writeReport(run.client, run.swarm).catch((error) => {
    console.warn(messageOf(error));
    return null;
  });
  const logs = context.home.logsOf(view.swarm);
  console.result({ ...view, files: files ?? [], logs, report }, (colors, columns) =>
    describeEnd(view, { files, report }, context.cwd, colors, columns),
  );
  const status = view.clones.find(({ name }) => name === run.clone)?.status ?? view.status;
  return exitCodeOf(status, interrupts.exitCode());
}

/** Leaves a swarm to its holder, and says how to find it again. */
export async function background(run: Run, { context, console }: Invocation): Promise<number> {
  const isHeld = run.holds;
  await run.detach();
  const view = await run.client.status({ swarm: run.swarm });
  console.result(view, () => [run.swarm]);
  if (hasEnded(view.status)) {
    console.note(`It has ${view.status}. For its outcome and its files: roslin wait ${run.swarm}`);
    return EXIT.succeeded;
  }
  const more = run.spec.workspace.origin === null ? "" : ", and get its files,";
  console.note(`It runs in the background. Follow it${more} with: roslin wait ${run.swarm}`);
  console.note(
    isHeld ? `Its report will be ${context.home.reportOf(run.swarm)}` : `For its report: roslin report ${run.swarm}`,
  );
  return EXIT.succeeded;
}

function exitCodeOf(status: Status, ifInterrupted: number | undefined): number {
  if (status === "succeeded") return EXIT.succeeded;
  return ["failed", "stopped", "skipped"].includes(status) ? EXIT.failed : (ifInterrupted ?? EXIT.paused);
}
