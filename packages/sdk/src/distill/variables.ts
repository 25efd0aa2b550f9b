import { mapStrings, oneLine } from "@roslin/protocol";
import { STAND_IN } from "../state/secrets.ts";

/** An escape, a text in double or in single quotes, or a run with none of those. */
const SHELL_PIECE = /\\.|"(?:\\.|[^"\\])*"|('[^']*')|[^\\"']+/gs;

/** Turns the stand-in of each secret into a placeholder, or in a command into a variable. */
export function withVariables(keys: Record<string, unknown>, warn: (text: string) => void): Record<string, unknown> {
  const vars: Record<string, string> = {};
  const inShell = (command: string) => {
    if (command.includes("<<") && command.search(STAND_IN) >= 0)
      warn(`A variable may not be filled in within a here-document. Look at the step \`${oneLine(command, 60)}\`.`);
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
    return isShell ? value.map((step) => (typeof step === "string" ? inShell(step) : step)) : value;
  };
  const shelled = JSON.parse(JSON.stringify(keys), forShell);
  if (Object.keys(vars).length > 0) shelled.vars = { ...vars, ...shelled.vars };
  return mapStrings(shelled, (text) => text.replace(STAND_IN, (_, name) => `\${{ env.${name} }}`));
}
