import type { Target } from "@roslin/protocol";
import { likelyClone } from "../attachment.ts";
import type { Client } from "../client.ts";

/** What one terminal showed before another spoke, escape codes and all. */
export interface Stretch {
  terminal: number;
  command: string;
  text: string;
}

/** What a clone's terminals have shown so far. `rest` reads on from there. */
export async function readRecording(client: Client, target: Target, sinceMs = 0) {
  const { key, clone: named } = await client.call("find", target);
  const clone = named ?? likelyClone(await client.state(key)).spec.name;
  const rest = client.recording(key, clone);
  const stretches: Stretch[] = [];
  for await (const { terminal, command, text, atMs } of rest.read()) {
    const last = stretches.at(-1);
    if (last?.terminal === terminal) last.text += text;
    else if (atMs >= sinceMs) stretches.push({ terminal, command, text });
  }
  return { key, clone, stretches, rest };
}
