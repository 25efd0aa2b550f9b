import { sanitize } from "@roslin/client/display";

const CLASSES: Record<string, string> = { "+": "added", "-": "deleted", "@": "faint", "\\": "faint", "…": "faint" };

/** The hunks of a unified diff. */
export function Diff({ hunks }: { hunks: string }) {
  return (
    <pre class="diff">
      {sanitize(hunks)
        .split("\n")
        .map((line) => (
          <div class={CLASSES[line.charAt(0)]}>{line}</div>
        ))}
    </pre>
  );
}
