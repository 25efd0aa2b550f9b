import { type Prompts, sectionsOf } from "@roslin/protocol";
import mustache from "mustache";

/** Renders prompt files. All text that a model reads comes from them, and none is written in code. */
export class PromptRenderer {
  private readonly sections = new Map<string, Map<string, string>>();

  constructor(private readonly prompts: Prompts) {}

  /** Renders `file`, or with `file#name` one section of it. Values are inserted as they are, and never rendered. */
  render(name: string, view: object = {}): string {
    const [file = "", section] = name.split("#");
    const template = section === undefined ? this.prompts[file] : this.sectionsIn(file).get(section);
    if (template === undefined) throw new Error(`There is no prompt named ${name}.`);
    return mustache.render(template, view, undefined, { escape: String }).trimEnd();
  }

  private sectionsIn(file: string): Map<string, string> {
    const sections = this.sections.get(file) ?? sectionsOf(this.prompts[file] ?? "");
    this.sections.set(file, sections);
    return sections;
  }
}
