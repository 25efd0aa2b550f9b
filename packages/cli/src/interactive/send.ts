import { type Chat, listNames } from "@roslin/client";
import type { Console } from "../console.ts";

/** Sends a message, and says which files went with it. */
export async function send(chat: Chat, console: Console, text: string, clone?: string): Promise<void> {
  const attached = await chat.send(text, clone);
  if (attached.length > 0) console.note(`Attached ${listNames(attached)}.`);
}
