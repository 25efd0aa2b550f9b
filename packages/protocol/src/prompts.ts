/** Mustache templates by path within the prompts folder, without `.md`. */
export type Prompts = Record<string, string>;

/** A prompt file may hold several short texts, each under a `## name` heading. */
export function sectionsOf(template: string): Map<string, string> {
  const [, ...parts] = template.split(/^## +(\S+) *$/m);
  const sections = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 2) sections.set(parts[at] ?? "", (parts[at + 1] ?? "").trim());
  return sections;
}

/** `own`, with each file and each section that it lacks taken from `shipped`. */
export function completePrompts(own: Prompts, shipped: Prompts): Prompts {
  const complete = ([name, original]: [string, string]) => {
    const template = own[name];
    if (template === undefined || template === original) return [name, original];
    const present = sectionsOf(template);
    const missing = [...sectionsOf(original)].filter(([heading]) => !present.has(heading));
    return [name, [template, ...missing.map(([heading, text]) => `## ${heading}\n\n${text}\n`)].join("\n")];
  };
  return Object.fromEntries(Object.entries(shipped).map(complete));
}
