/** Mustache templates by path within the prompts folder, without `.md`. */
export type Prompts = Record<string, string>;

/** A prompt file may hold several short texts, each under a `## name` heading. */
export function sectionsOf(template: string): Map<string, string> {
  const [, ...parts] = template.split(/^## +(\S+) *$/m);
  const sections = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) sections.set(parts[at] ?? "", (parts[at + 1] ?? "").trim());
  return sections;
}
