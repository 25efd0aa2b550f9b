import { pathToFileURL } from "node:url";
import { clipMiddle, messageOf } from "@roslin/base";
import type { ExtensionCall, ExtensionResult, ToolDefinition } from "@roslin/protocol";
import * as z from "zod";
import type { Tool, ToolContext } from "./toolkit.ts";

const MAX_STATE_BYTES = 256 * 1024;
const MAX_RESULT_CHARS = 2_000_000;

type CloneFacts = Omit<ToolContext<never>, "state">;

export interface HostControl {
  /** `env` names the variables that the tools have asked for. */
  load(modules: { path: string; file: string }[]): { definitions: ToolDefinition[]; env: string[] };
  configure(request: { env: Record<string, string>; context: CloneFacts }): null;
  call(call: ExtensionCall): ExtensionResult;
}

const shape = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, 'up to 64 letters, digits, "-" and "_"'),
  description: z.string(),
  env: z.array(z.string()).optional(),
  run: z.custom((value) => typeof value === "function", "a function"),
});

/** A user's tools, in the process that runs them. */
export class ToolHost {
  private readonly tools = new Map<string, { tool: Tool; input: z.ZodType }>();
  private context: CloneFacts = { swarm: "", clone: "", workspace: null, vars: {} };

  async load(modules: Parameters<HostControl["load"]>[0]): Promise<ReturnType<HostControl["load"]>> {
    const definitions: ToolDefinition[] = [];
    for (const { path, file } of modules) {
      try {
        for (const tool of toolsIn(await import(pathToFileURL(file).href))) definitions.push(this.add(tool));
      } catch (error) {
        throw new Error(`${path} cannot be loaded: ${messageOf(error).replaceAll(file, path)}`);
      }
    }
    return { definitions, env: [...this.tools.values()].flatMap(({ tool }) => tool.env ?? []) };
  }

  configure({ env, context }: Parameters<HostControl["configure"]>[0]): null {
    Object.assign(process.env, env);
    this.context = context;
    return null;
  }

  async call({ name, input: given, state }: ExtensionCall, base = this.context): Promise<ExtensionResult> {
    const found = this.tools.get(name);
    if (!found) throw new Error(`no tool is named ${name}`);
    const { tool, input } = found;
    const parsed = await input.safeParseAsync(given);
    if (!parsed.success) throw new Error(`it was not run, because of its arguments:\n${z.prettifyError(parsed.error)}`);
    const before = JSON.stringify(state === undefined ? (tool.state ?? {}) : state);
    const context = { ...base, state: JSON.parse(before) };
    const returned = await tool.run(parsed.data, context);
    const after = JSON.stringify(context.state ?? null);
    if (Buffer.byteLength(after) > MAX_STATE_BYTES)
      throw new Error(`it ran, but its state is over ${MAX_STATE_BYTES} bytes and was not saved`);
    const text = typeof returned === "string" ? returned : (JSON.stringify(returned) ?? "");
    return {
      type: "returned",
      text: clipMiddle(text, MAX_RESULT_CHARS),
      state: after === before ? undefined : JSON.parse(after),
    };
  }

  add(tool: Tool): ToolDefinition {
    const { error } = shape.safeParse(tool);
    if (error)
      throw new Error(
        `its tool is not {name, description, input, run}. ${error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ")}`,
      );
    const input = schemaOf(tool.input);
    const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
    if (parameters.type !== "object") throw new Error(`the input of ${tool.name} has to be a z.object({…})`);
    this.tools.set(tool.name, { tool, input });
    return { name: tool.name, description: tool.description, parameters };
  }
}

/** The default export, which may be a list, and any named export that looks like a tool. */
function toolsIn({ default: main, ...named }: Record<string, unknown>): Tool[] {
  const isTool = (value: unknown) => typeof value === "object" && value !== null && "run" in value;
  const tools = [...new Set([...[main ?? []].flat(), ...Object.values(named).filter(isTool)])];
  if (tools.length > 0) return tools as Tool[];
  throw new Error("it exports no tool. Write: export default defineTool({name, description, input, run})");
}

/** Also takes what people bring from other libraries: a bare map of schemas, or JSON Schema. */
function schemaOf(input: object = {}): z.ZodType {
  if ("_zod" in input) return input as z.ZodType;
  if ("_def" in input) throw new Error('its input was made with Zod 3. Import z from "roslin"');
  return "type" in input && input.type === "object"
    ? z.fromJSONSchema(input as never)
    : z.object(input as z.ZodRawShape);
}
