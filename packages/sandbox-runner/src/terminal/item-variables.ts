import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "@roslin/base";
import { keyFor } from "@roslin/system";

/** The kernel starts no program if one variable passes 128 KiB, or all together a limit that is usually 2 MiB. */
const MAX_EXPORTED_BYTES = { each: 120_000, all: 500_000 };

/**
 * Writes the script that the terminal runs before each command. It exports an item's variables unless the shell's saved
 * state is of this very item, so a command can change them as it can any other. One that is too large to export is set
 * for the shell alone.
 */
export function writeItemVariables(sharedFolder: string, variables: Record<string, string>): void {
  const path = join(sharedFolder, "item.sh");
  const names = Object.keys(variables);
  if (names.length === 0) {
    rmSync(path, { force: true });
    return;
  }
  let room = MAX_EXPORTED_BYTES.all;
  const [exported, large]: [string[], string[]] = [[], []];
  for (const [name, value] of Object.entries(variables)) {
    const bytes = Buffer.byteLength(value);
    const fits = bytes <= Math.min(room, MAX_EXPORTED_BYTES.each);
    (fits ? exported : large).push(`${name}=${shellQuote(value.replaceAll("\0", ""))}`);
    if (fits) room -= bytes;
  }
  // It lists the names, so that the next item's script can unset them.
  const stamp = [`ITEM_${keyFor(JSON.stringify(variables))}`, ...names].join(" ");
  const update = `unset $ROSLIN_ITEM ${names.join(" ")}; export ROSLIN_ITEM='${stamp}' ${exported.join(" ")}`;
  writeFileSync(path, [`[ "$ROSLIN_ITEM" = '${stamp}' ] || { ${update}; }`, ...large, ""].join("\n"));
}
