import { RoslinError } from "@roslin/sdk";

// yargs reads syntax into ordinary words: a last `help` prints the usage, `true` after a flag is swallowed, quotes are
// stripped, and any text that begins with a dash is a flag. Such words reach it behind a NUL, which no argument can hold.

const SHIELD = "\0";
const FLAG = /^(--?[a-zA-Z][\w-]*)(=.*)?$/s;
const MISREAD = /^(help|true|false)$|^["'-]/;

export function shield(words: string[]): string[] {
  const asText = (word: string) => (MISREAD.test(word) ? SHIELD + word : word);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, at) => {
    if (at === 0 || at === end) return word;
    const [, flag, value] = (at < end && FLAG.exec(word)) || [];
    if (flag === undefined) return asText(word);
    return value === undefined || /^=(true|false)$/.test(value) ? word : `${flag}=${asText(value.slice(1))}`;
  });
}

export function unshield(text: string): string {
  return text.replaceAll(SHIELD, "");
}

/** A flag in the midst of a text that is not in quotes may as well be one of its words, which would be lost. */
export function refuseFlagsWithin(text: string[], words: string[]): void {
  const given = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined);
  const isWhole = given.some((_, from) => text.every((word, at) => given[from + at] === word));
  const asksForHelp = given.some((word) => /^(--help|-h|--version)$/.test(word));
  if (text.length === 0 || (isWhole && !asksForHelp)) return;
  throw new RoslinError(
    "bad_input",
    'Nothing was done, because the text has a flag in it. Put it in quotes, or after "--".',
  );
}
