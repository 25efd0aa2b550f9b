import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "@roslin/base";

/** The kernel starts no program if one variable passes 128 KiB, or all together a limit that is usually 2 MiB. */
const MAX_EXPORTED_BYTES = { each: 120_000, all: 500_000 };

/**
 * Writes the file from which the terminal sets an item's variables before each command. One that is too large to export
 * is set for the shell alone.
 */
export function writeItemVariables(sharedFolder: string, variables: Record<string, string>): void {
  let room = MAX_EXPORTED_BYTES.all;
  const lines = Object.entries(variables).map(([name, value]) => {
    const assignment = `${name}=${shellQuote(value.replaceAll("\0", ""))}`;
    const bytes = Buffer.byteLength(value);
    if (bytes > Math.min(room, MAX_EXPORTED_BYTES.each)) return `unset ${name}; ${assignment}\n`;
    room -= bytes;
    return `export ${assignment}\n`;
  });
  const path = join(sharedFolder, "item.sh");
  if (lines.length > 0) writeFileSync(path, lines.join(""));
  else rmSync(path, { force: true });
}
