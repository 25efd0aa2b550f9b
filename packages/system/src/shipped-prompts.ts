import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Prompts } from "@roslin/protocol";
import { installed } from "./installation.ts";
import { decodeText } from "./text-file.ts";

let shipped: Prompts | undefined;

export function shippedPrompts(): Prompts {
  if (shipped) return shipped;
  const folder = installed("configs", "prompts");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".md"));
  const read = (file: string) => [file.slice(0, -".md".length), decodeText(readFileSync(join(folder, file)), file)];
  shipped = Object.fromEntries(files.sort().map(read)) as Prompts;
  return shipped;
}
