export const LEAD = "lead";
const MAX_NAME_LENGTH = 64;
export const NAME_RULE = `up to ${MAX_NAME_LENGTH} letters, digits, "-" and "_", starting with a letter or digit`;

/** A name is safe as it stands in a subject, a path, a header and a shell command. */
export function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && /^[A-Za-z0-9][\w-]*$/.test(text);
}

/** The nearest thing to `text` that is a name, with room left for a suffix. */
export function toName(text: string, fallback: string): string {
  const name = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "-")
    .replace(/^[-_]+/, "")
    .slice(0, MAX_NAME_LENGTH - 16)
    .replace(/-+$/, "");
  return name || fallback;
}
