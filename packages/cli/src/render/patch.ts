import { sanitize } from "@roslin/client";
import type { Colors } from "../console.ts";

/** The lines of a unified diff, sanitised and coloured. It may have file headers, as git's has, or only hunks. */
export function paintPatch(patch: string, { bold, cyan, dim, green, red }: Colors): string[] {
  if (patch === "") return [];
  const bySign: Record<string, (text: string) => string> = { "+": green, "-": red, "@": cyan, "\\": dim, "…": dim };
  // Within a hunk, "--- a" is the removed line "-- a".
  let isHeader = patch.startsWith("--- ");
  return sanitize(patch)
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      isHeader = line.startsWith("diff ") || (isHeader && !line.startsWith("@@"));
      return isHeader ? bold(line) : (bySign[line.charAt(0)]?.(line) ?? line);
    });
}
