import { createHash, randomBytes } from "node:crypto";

export function randomId(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

/** A swarm's key comes from the id of the request that makes it, so a repeat of the request finds the same swarm. */
export function keyFor(requestId: string): string {
  return createHash("sha256").update(requestId).digest("hex").slice(0, 20);
}

export function isKey(text: string): boolean {
  return /^[0-9a-f]{20}$/.test(text);
}
