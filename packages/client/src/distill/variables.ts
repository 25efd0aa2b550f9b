import { mapStrings, oneLine } from "@roslin/base";
import { STAND_IN } from "../secrets.ts";
import { HANDOVER } from "./inputs.ts";

/** An escape, a text in double or in single quotes, or a run with none of those. */
const SHELL_PIECE = /\\.|"(?:\\.|[^"\\])*"|('[^']*')|[^\\"']+/gs;

/** Turns the stand-in of each secret into a placeholder, or in a command into a variable. */
export function withVariables(keys: Record<string, unknown>, warn: (text: string) => void): Record<string, unknown> {
  const vars: Record<string, string> = {};
  const inShell = (command: string) => {
    return command.replace(SHELL_PIECE, (piece, isLiteral) =>
      piece.replace(STAND_IN, (found, name) => {
        vars[name] = found;
        return isLiteral ? `'"\${${name}}"'` : `\${${name}}`;
      }),
    );
  };
  const forShell = (key: string, value: unknown) => {
    if (key === "check" && typeof value === "string") return inShell(value);
    const isShell = (key === "commands" || key === "setup") && Array.isArray(value);
    // The shell may not expand a variable in a here-document, and would write its name instead.
    const hasSecretInHeredoc = (step: unknown) =>
      typeof step === "string" && step.includes("<<") && step.search(STAND_IN) >= 0;
    const handoverAt = key === "commands" && isShell ? value.findIndex(hasSecretInHeredoc) : -1;
    if (isShell && handoverAt >= 0) {
      warn(
        `The step \`${oneLine(value[handoverAt], 60)}\` has a secret in a here-document, so the model takes over there.`,
      );
      value.splice(handoverAt, Infinity, { handover: HANDOVER.text });
    }
    return isShell ? value.map((step) => (typeof step === "string" ? inShell(step) : step)) : value;
  };
  const shelled = JSON.parse(JSON.stringify(keys), forShell);
  if (Object.keys(vars).length > 0) shelled.vars = { ...vars, ...shelled.vars };
  return mapStrings(shelled, (text) => text.replace(STAND_IN, (_, name) => `\${{ env.${name} }}`));
}
