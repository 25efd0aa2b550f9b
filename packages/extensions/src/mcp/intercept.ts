import type { Client, Result } from "@modelcontextprotocol/client";

/**
 * Lets `change` rewrite each result before the SDK validates it. The SDK refuses a whole list for one odd item, and
 * has no hook that runs earlier. Returns a function that undoes this.
 */
export function interceptResults({ transport }: Client, change: (result: Result) => Result): () => void {
  if (!transport) return () => {};
  const deliver = transport.onmessage;
  transport.onmessage = (message, extra) =>
    deliver?.("result" in message ? { ...message, result: change(message.result) } : message, extra);
  return () => {
    transport.onmessage = deliver;
  };
}
