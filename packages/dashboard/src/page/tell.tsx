import { type InstructionView, listNames, sanitize } from "@roslin/client/display";
import { Composer } from "./composer.tsx";
import { type Target, useActions } from "./controls.tsx";

/** The box for an instruction. `reopens` names the finished clones that would get it. */
export function TellBox({ hint, reopens, ...target }: Target & { hint: string; reopens: string[] }) {
  const perform = useActions();
  if (!perform) return null;
  const [have, them] = reopens.length === 1 ? ["has", "it"] : ["have", "them"];
  const warning = `${listNames(reopens, 3)} ${have} finished. An instruction will reopen ${them}, and spend more.`;
  const send = async (text: string) =>
    (reopens.length === 0 || confirm(`${warning} Send it?`)) && perform({ ...target, verb: "tell", text }, "Sent.");
  return (
    <div class="telling">
      {reopens.length > 0 && <p class="hint">{warning}</p>}
      <Composer draft={`tell ${target.swarm}/${target.clone ?? ""}`} hint={hint} verb="Tell" send={send} />
    </div>
  );
}

/** With `clone`, only those that it has not read: its transcript has the others. */
export function Instructions({ instructions, clone }: { instructions: InstructionView[]; clone?: string }) {
  const shown = instructions.filter(({ unreadBy }) => clone === undefined || unreadBy.includes(clone));
  if (shown.length === 0) return null;
  return (
    <ul class="instructions" aria-label="Instructions">
      {shown.toReversed().map(({ number, text, unreadBy }) => (
        <li key={number}>
          {unreadBy.length === 0 ? (
            <span class="badge succeeded">read</span>
          ) : (
            <span class="badge paused">unread{clone === undefined && ` by ${listNames(unreadBy, 2)}`}</span>
          )}{" "}
          {sanitize(text)}
        </li>
      ))}
    </ul>
  );
}
