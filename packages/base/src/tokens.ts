import { headOf, tailOf } from "./text.ts";

/** Tokenizers take words whole, and numbers, symbols and other scripts in much smaller pieces. */
function weightOf(code: number): number {
  if (code >= 0x61 && code <= 0x7a) return 0.22;
  if (code === 0x20) return 0.1;
  return code < 0x800 ? 0.6 : 0.9;
}

/** An estimate that needs no tokenizer. The counts that servers report are used to correct it. */
export function tokensInText(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += weightOf(text.charCodeAt(at));
  return Math.ceil(tokens);
}

/** The start and the end of `text`, around `gap`, in at most `tokens` tokens. With too few, only the gap is left. */
export function clipToTokens(text: string, tokens: number, gap = "\n…\n"): string {
  let clipped = text;
  for (let length = text.length; length > 0 && tokensInText(clipped) > tokens; ) {
    length = Math.floor(length * Math.min(0.95, tokens / tokensInText(clipped)));
    clipped = headOf(text, Math.max(0, length >> 1)) + gap + tailOf(text, length >> 1);
  }
  return clipped;
}
