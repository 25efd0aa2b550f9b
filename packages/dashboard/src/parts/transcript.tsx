import {
  type Color,
  LOG_LEVELS,
  type LogLine,
  type ScreenLine,
  sanitize,
  type TextRun,
  TRUE_COLOR,
} from "@roslin/client/display";
import { Diff } from "./diff.tsx";

const MARKS: Record<string, string> = { command: "$", check: "$", tool: "→", question: "?", mail: "←", answer: "←" };
const PALETTE =
  "3b4252 f47067 57ab5a c69026 539bf5 b083f0 39c5cf d0d7de 768390 ff938a 6bc46d daaa3f 6cb6ff dcbdfb 56d4dd ffffff".split(
    " ",
  );

/** One log entry. If `painted` is given, that picture of its terminal replaces the plain output. */
export function Entry({ line, painted }: { line: LogLine; painted?: ScreenLine[] }) {
  const { type, level, time, msg, status, exitCode } = line;
  if (msg === "") return null;
  const tone =
    level >= LOG_LEVELS.error ? "bad" : level >= LOG_LEVELS.warn ? "odd" : status === "succeeded" ? "good" : "";
  return (
    <div class={`entry ${tone}`} data-type={type}>
      <time>{new Date(time).toTimeString().slice(0, 8)}</time>
      <span class="sign">{Object.hasOwn(MARKS, type) && MARKS[type]}</span>
      {painted ? (
        <div>
          <Screen lines={painted} />
          {typeof exitCode === "number" && exitCode !== 0 && `[exited with ${exitCode}]`}
        </div>
      ) : (
        <div>
          {sanitize(msg)}
          {type === "outcome" && typeof line.result === "string" && <p>{sanitize(line.result)}</p>}
          {typeof line.diff === "string" && <Diff hunks={line.diff} />}
        </div>
      )}
    </div>
  );
}

export function Screen({ lines }: { lines: ScreenLine[] }) {
  return (
    <pre class="screen">
      {lines.flatMap((strokes) => [
        ...strokes.map(({ text, ...style }) =>
          Object.keys(style).length === 0 ? text : <span style={cssOf(style)}>{text}</span>,
        ),
        "\n",
      ])}
    </pre>
  );
}

function cssOf({ fg, bg, bold, dim, italic, underline, inverse }: Omit<TextRun, "text">) {
  const [ink, paper] = [fg, bg].map((color) => (color === undefined ? undefined : hexOf(color)));
  return {
    color: inverse ? (paper ?? "var(--screen)") : ink,
    background: inverse ? (ink ?? "var(--screen-ink)") : paper,
    fontWeight: bold && "bold",
    opacity: dim && 0.65,
    fontStyle: italic && "italic",
    textDecoration: underline && "underline",
  };
}

/** Past the first sixteen, the palette is a cube of six levels a side, and then a ramp of greys. */
function hexOf(color: Color): string {
  if (color < PALETTE.length) return `#${PALETTE[color]}`;
  const level = (size: number) => [0, 95, 135, 175, 215, 255][Math.floor((color - 16) / size) % 6] ?? 0;
  const cube = (level(36) << 16) + (level(6) << 8) + level(1);
  const rgb = color >= TRUE_COLOR ? color - TRUE_COLOR : color >= 232 ? (8 + (color - 232) * 10) * 0x10101 : cube;
  return `#${rgb.toString(16).padStart(6, "0")}`;
}
