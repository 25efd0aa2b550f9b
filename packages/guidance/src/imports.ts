const FENCE = /^\s*(`{3,}|~{3,})/;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s\\])+)/g;
const LONE_IMPORT = /^\s*(?:[-*] +)?@((?:\\ |[^\s\\])+)\s*$/;
const MAX_PATH_CHARS = 1024;

/**
 * The paths that a Markdown text imports as `@path`, outside code and comments. With `alone`, only those that have a
 * line to themselves.
 */
export function importsIn(text: string, where: "anywhere" | "alone"): string[] {
  const typed = proseLines(text).flatMap((line) =>
    where === "alone" ? (LONE_IMPORT.exec(line)?.[1] ?? []) : [...line.matchAll(IMPORT)].map(([, path = ""]) => path),
  );
  // The sentence may go on, and a link may name a heading.
  const paths = typed
    .filter((path) => path.length <= MAX_PATH_CHARS)
    .map((path) => path.replaceAll("\\ ", " ").replace(/#.*|[.,;:!?)]+$/, ""));
  return [...new Set(paths)].filter(Boolean);
}

export function isOnlyImports(text: string): boolean {
  return text.split("\n").every((line) => line.trim() === "" || LONE_IMPORT.test(line));
}

function proseLines(text: string): string[] {
  let open: string | null = null;
  let isInComment = false;
  return text.split("\n").flatMap((line) => {
    const fence = isInComment ? undefined : FENCE.exec(line)?.[1];
    if (open !== null || fence) {
      open = open === null ? (fence ?? null) : fence?.startsWith(open) ? null : open;
      return [];
    }
    const pieces = line.replace(/`+[^`]*`+/g, " ").split(/(<!--|-->)/);
    const prose = pieces.filter((piece) => {
      const wasInComment = isInComment;
      if (piece === "<!--" || piece === "-->") isInComment = piece === "<!--";
      return !wasInComment && !isInComment;
    });
    return prose.join(" ");
  });
}
