import { escapeInvisible, type GoalPreview, listNames, sanitize } from "@roslin/client/display";
import type { ComponentChildren } from "preact";

/** What a new swarm will do, above the button that starts it. */
export function Preview(props: GoalPreview & { children: ComponentChildren }) {
  const { folder, isNewFolder, isInPlace, branch, clones, model, sandboxes, limits, warnings } = props;
  const facts = {
    Files: isInPlace
      ? "Its clones change that folder directly."
      : `Its clones work in copies. \`roslin wait\` brings the results to ${branch === null ? "the folder" : `the branch ${branch}`}.`,
    Clones: listNames(clones, 8),
    Model: model ?? "the default, unless a clone names its own",
    Sandbox: sandboxes.map((kind) => (kind === "host" ? "host, which isolates nothing" : kind)).join("; "),
    Limits: limits,
  };
  return (
    <section class="card preview" aria-label="Review">
      <p>
        It will work in <code>{escapeInvisible(folder)}</code>
        {isNewFolder && ", which does not exist yet, and so starts empty"}.
      </p>
      <dl>
        {Object.entries(facts).flatMap(([name, text]) => [<dt class="faint">{name}</dt>, <dd>{sanitize(text)}</dd>])}
      </dl>
      {warnings.map((warning) => (
        <pre key={warning} class="reason paused">
          {sanitize(warning)}
        </pre>
      ))}
      <div class="choices">{props.children}</div>
    </section>
  );
}
