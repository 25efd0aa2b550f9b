import { stemmer } from "stemmer";

/** Scripts that put no spaces between words. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const WORD = `((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+`;
/** Marks that people leave out when they type. Those of other scripts are parts of their letters. */
const ACCENTS = String.raw`(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+`;
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const MAX_TERM_CHARS = 64;

/** Compiled on first use: Unicode classes are slow to compile, and most processes that load this never search. */
let patterns: { word: RegExp; accents: RegExp } | undefined;

/** English words that say nothing of a subject. "not" and "never" do, and so are not here. */
const STOP_WORDS = new Set(
  `a an and are as at be been but by can did do does for from had has have how i if in into is it its me my of on or our s
   should so than that the their them then there these they this to was we were what when where which who why will with
   would you your`.split(/\s+/),
);

/**
 * The search terms of a text: its words without case, accents or English endings. For a script without spaces, they
 * are pairs of characters.
 */
export function termsOf(text: string): string[] {
  patterns ??= { word: new RegExp(WORD, "gu"), accents: new RegExp(ACCENTS, "gu") };
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(patterns.accents, "")
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");
  const terms: string[] = [];
  for (const [word, unspaced] of plain.matchAll(patterns.word)) {
    if (unspaced) addPairs([...word], terms);
    else if (!STOP_WORDS.has(word))
      terms.push(/^[a-z]{1,40}$/.test(word) ? stemmer(word) : word.slice(0, MAX_TERM_CHARS));
  }
  return terms;
}

/** A Han character is often a word by itself, so it is a term too. */
function addPairs(characters: string[], terms: string[]): void {
  for (const [at, character] of characters.entries()) {
    if (characters.length === 1 || /\p{sc=Han}/u.test(character)) terms.push(character);
    if (at > 0) terms.push(characters[at - 1] + character);
  }
}
