// File names need not be text. So a path within a workspace holds one byte per character, until it is shown.

export function toText(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** Paths as the input of a command that was given `-z`. */
export function nulTerminated(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join("");
}

/** A test for whether a path is one of `roots`, or lies below one. */
export function withinAny(roots: Iterable<string>): (path: string) => boolean {
  const set = new Set(roots);
  return (path) => {
    for (let end = path.length; end > 0 && set.size > 0; end = path.lastIndexOf("/", end - 1))
      if (set.has(path.slice(0, end))) return true;
    return false;
  };
}

/** The folders above a relative path, outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
