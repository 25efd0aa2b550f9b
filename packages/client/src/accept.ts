import { RoslinError, suggest } from "@roslin/base";

/** The words of a flag that can be repeated, or can hold several with commas. */
export function wordsOfFlag(typed: string[]): string[] {
  return [...new Set(typed.flatMap((each) => each.toLowerCase().split(/[\s,]+/)).filter(Boolean))];
}

/** Reads `--accept`, which takes any of `known`, `all` or `none`. */
export function readAcceptFlag<Word extends string>(typed: string[], known: Word[]): Word[] {
  return wordsOfFlag(typed).flatMap((word) => {
    const found = known.filter((each) => word === "all" || word === each);
    if (found.length > 0 || word === "none") return found;
    throw new RoslinError("bad_input", `--accept does not know "${word}". ${suggest(word, [...known, "all"])}`);
  });
}
