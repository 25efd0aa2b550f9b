import { escapeInvisible, type QuestionView, questionVerb, type Reply, sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";
import { wrap } from "../render/width.ts";
import { describeKeys, moved, type Size } from "./view.ts";

/** A dialog takes all keys, and the foot of the screen, until it is done. */
export interface Dialog {
  draw(size: Size): string[];
  /** Handles a key, and returns the dialog that is open afterwards. */
  press(key: string, text: string): Dialog | null;
  paste?(text: string): void;
}

export function textDialog(title: string, colors: Colors, send: (text: string) => void): Dialog {
  let typed = "";
  const dialog: Dialog = {
    draw: ({ columns }) => [
      `${colors.bold(title)}  ${describeKeys({ enter: "send", esc: "cancel" }, colors)}`,
      ...wrap(`› ${sanitize(typed)}█`, columns).slice(-4),
    ],
    paste(text) {
      typed += text.replace("\r", "\n");
    },
    press(key, text) {
      if (key === "return") send(typed);
      if (key === "return" || key === "escape") return null;
      if (key === "backspace") typed = typed.replace(/.$/su, "");
      else if (key === "^w") typed = typed.replace(/\S*\s*$/, "");
      else if (key === "^u") typed = "";
      else typed += text.replace(/\p{Cc}/gu, "");
      return dialog;
    },
  };
  return dialog;
}

export function confirmDialog(question: string, colors: Colors, act: () => void): Dialog {
  return {
    draw: () => [`${colors.yellow(question)}  ${describeKeys({ y: "yes", "any other key": "no" }, colors)}`],
    press(key) {
      if (key === "y") act();
      return null;
    },
  };
}

/** Shows the whole of a question, however long. Consent counts only once its end has been on the screen. */
export function questionDialog(question: QuestionView, colors: Colors, send: (reply: Reply) => void): Dialog {
  const { clone, kind, text } = question;
  const isApproval = kind === "approval";
  const answer = isApproval
    ? null
    : textDialog(`Answer ${clone}`, colors, (text) => send({ type: "answered", from: null, text }));
  let [first, hidden, isRead] = [0, 0, false];
  const dialog: Dialog = {
    draw(size) {
      const body = wrap(
        `${escapeInvisible(questionVerb(question))}${text && ":"}\n${(isApproval ? escapeInvisible : sanitize)(text)}`.trimEnd(),
        size.columns - 2,
      );
      const foot = answer?.draw(size) ?? [
        describeKeys({ y: "approve", "!": "always", n: "deny", esc: "not now" }, colors),
      ];
      const room = Math.max(1, size.rows - foot.length - 5);
      hidden = Math.max(0, body.length - room);
      isRead ||= first >= hidden;
      const more =
        hidden > first
          ? [colors.yellow(`… ${hidden - first} more rows: ↓ to see them${isApproval ? ", before you approve" : ""}`)]
          : [];
      return [
        colors.yellow(colors.bold(`? ${clone}`)),
        ...body.slice(first, first + room).map((row) => `${colors.dim("│")} ${row}`),
        ...more,
        ...foot,
      ];
    },
    paste: answer?.paste,
    press(key, text) {
      const place = key.length > 1 ? moved(first, hidden + 1, key) : null;
      first = place ?? first;
      if (place !== null) return dialog;
      if (answer) return answer.press(key, text) && dialog;
      if (key === "n")
        return textDialog(`What should ${clone} do instead?`, colors, (feedback) => send({ type: "denied", feedback }));
      const isConsent = (key === "y" || key === "!") && isRead;
      if (isConsent) send({ type: "approved", covers: key === "!" ? "all" : 1 });
      return isConsent || key === "escape" ? null : dialog;
    },
  };
  return dialog;
}
