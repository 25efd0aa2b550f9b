import {
  aborted,
  hasEnded,
  hasFailedToDeliver,
  isInForeground,
  type LogLine,
  messageOf,
  type Run,
  type Status,
} from "@roslin/client";
import { EXIT, type Invocation } from "./command.ts";
import { openInputPanel } from "./interactive/feedback.ts";
import { ListProgress } from "./list-progress.ts";
import { LiveStatus } from "./live-status.ts";
import { LogPrinter } from "./render/log.ts";
import { describeEnd } from "./render/swarm.ts";

/** Streams a swarm until it ends or pauses, prints how it stands, and returns the exit code for that. */
export async function foreground(
  run: Run,
  { roslin, console, interrupts }: Invocation,
  onInterrupt: "pause" | "leave",
): Promise<number> {
  const { cwd, env, home } = roslin.context;
  const swarm = roslin.open(run.swarm);
  const signal = interrupts.catch();
  void aborted(signal).then(() => {
    if (onInterrupt === "leave") return;
    console.note("Pausing…");
    void run.pause("it was interrupted");
  });
  // With its output in a file, as under nohup, the command has no reason to leave.
  const hungUp = interrupts.catchHangUp();
  if (console.err.isTerminal)
    void aborted(hungUp)
      .then(() => (signal.aborted && onInterrupt === "pause" ? run.pause("it was interrupted") : run.detachHost()))
      .catch(() => {})
      .then(() => interrupts.exitIfHungUp());

  const printer = new LogPrinter(
    console.err.colors,
    "brief",
    run.spec.clones.map(({ name }) => name),
  );
  const isLive = console.err.isTerminal && env.TERM !== "dumb" && isInForeground();
  const canType = console.isAttended && !(await roslin.connection()).isWatcher;
  const lists = new ListProgress((line) => isShownByInput(line) || console.err.print(...printer.lines(line)));
  const live: LiveStatus | null = isLive
    ? new LiveStatus(console.err, lists, canType ? () => input?.isOpen && input.redraw() : null)
    : null;
  const input = canType ? openInputPanel(run, swarm, console, () => live?.rows ?? []) : null;
  // The input panel shows a question to the user itself, in full.
  const isShownByInput = ({ type, to }: LogLine): boolean | undefined => input?.isOpen && type === "question" && !to;
  const { view, ...ending } = await run.finish({
    onLine: (line) => lists.take(line),
    onState(state) {
      lists.setState(state);
      const row = live ? null : lists.dueRow(console.err.colors);
      if (row !== null) console.err.print(row);
      input?.update(state);
      live?.setState(state);
    },
    onRest() {
      lists.flush();
      return Promise.all([live?.close(), input?.close()]);
    },
    isAttended: input !== null,
    signal: onInterrupt === "leave" ? signal : undefined,
  });

  const report = await swarm.report().catch((error) => {
    console.warn(messageOf(error));
    return null;
  });
  const { delivered } = ending;
  const logs = home.logsOf(view.swarm);
  console.result({ ...view, ...delivered, logs, report }, (colors, columns) =>
    describeEnd(view, { ...ending, report }, cwd, colors, columns),
  );
  const status = view.clones.find(({ name }) => name === run.clone)?.status ?? view.status;
  return status === "succeeded" && hasFailedToDeliver(delivered) && run.clone === null
    ? EXIT.failed
    : exitCodeOf(status, interrupts.exitCode);
}

/** Leaves a swarm running in the background, and says how to find it again. */
export async function background(run: Run, { roslin, console }: Invocation): Promise<number> {
  const { isHosted } = run;
  await run.detach();
  const view = await roslin.open(run.swarm).status();
  console.result(view, () => [run.swarm]);
  if (hasEnded(view.status)) {
    console.note(`It has ${view.status}. For its outcome and its files: roslin wait ${run.swarm}`);
    return EXIT.succeeded;
  }
  const more = run.spec.workspace.origin === null ? "" : ", and get its files,";
  console.note(`It runs in the background. Follow it${more} with: roslin wait ${run.swarm}`);
  console.note(
    isHosted
      ? `Its report will be ${roslin.context.home.reportOf(run.swarm)}`
      : `For its report: roslin report ${run.swarm}`,
  );
  return EXIT.succeeded;
}

function exitCodeOf(status: Status, ifInterrupted: number | undefined): number {
  if (status === "succeeded") return EXIT.succeeded;
  return ["failed", "stopped", "skipped"].includes(status) ? EXIT.failed : (ifInterrupted ?? EXIT.paused);
}
