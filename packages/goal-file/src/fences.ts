// A model, or a user who copies from a chat, may put data in a Markdown code block.

/** Removes the fences of a text that is one code block and nothing else. Its lines keep their numbers. */
export function withoutFence(text: string): string {
  const isFenced = /^\s*```\w*[ \t]*\n/.test(text) && text.trimEnd().endsWith("\n```");
  return isFenced ? text.slice(0, text.lastIndexOf("```")).replace(/```\w*/, "") : text;
}

/** The content of a reply's code block, without the prose around it. Undefined if it has none, or several. */
export function onlyCodeBlockIn(reply: string): string | undefined {
  const [, content, , ...more] = reply.split(/^[ \t]*```\w*[ \t]*$/m);
  return more.length === 0 ? content : undefined;
}
