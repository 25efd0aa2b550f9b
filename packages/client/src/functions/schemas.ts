import { createHash } from "node:crypto";
import { z } from "@roslin/extensions/toolkit";
import { isKnownFormat } from "@roslin/goal-file/results";
import { REFINEMENT } from "@roslin/protocol";

/** A Zod schema as JSON Schema. `isWhole` is false if that checks less than Zod would. */
export function toJsonSchema(schema: z.ZodType): { json: Record<string, unknown>; isWhole: boolean } {
  let isWhole = true;
  const json = z.toJSONSchema(schema, {
    override({ zodSchema, jsonSchema }) {
      const { checks = [], type } = zodSchema._zod.def;
      const { format, pattern } = jsonSchema;
      const isOpaque =
        type === "pipe" || checks.some(({ _zod: { def } }) => /^(custom|property|overwrite)$/.test(def.check));
      // JSON Schema has no flags, and would be stricter than Zod without them.
      const hasFlags = checks.some(
        ({ _zod: { def } }) => "pattern" in def && def.pattern instanceof RegExp && /[ims]/.test(def.pattern.flags),
      );
      if (hasFlags) Object.assign(jsonSchema, { pattern: undefined, allOf: undefined });
      const isUnchecked = format !== undefined && pattern === undefined && !jsonSchema.allOf && !isKnownFormat(format);
      const hasUrlRules = ["hostname", "protocol"].some((rule) => rule in zodSchema._zod.def);
      if (isOpaque || hasFlags || isUnchecked || hasUrlRules) isWhole = false;
      // Where Zod gives a pattern, that is its own idea of the format.
      if (format !== undefined && (pattern !== undefined || !isKnownFormat(format))) delete jsonSchema.format;
    },
  });
  return { json: { ...json }, isWhole };
}

/** A name that is the same in every process, so that a program which resumes the swarm can give the schema again. */
export function refinementName(json: object, isTaken: (name: string) => boolean): string {
  const base = REFINEMENT + createHash("sha256").update(JSON.stringify(json)).digest("hex").slice(0, 8);
  let name = base;
  for (let count = 2; isTaken(name); count++) name = `${base}-${count}`;
  return name;
}

/** Why Zod refuses a result. Empty if it does not. */
export async function faultsIn(schema: z.ZodType, data: unknown): Promise<string> {
  const { error } = await schema.safeParseAsync(data);
  return (error?.issues ?? []).map(({ path, message }) => `${["result", ...path].join("/")}: ${message}`).join("\n");
}
