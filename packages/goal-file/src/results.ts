import { createRequire } from "node:module";
import { messageOf, RoslinError } from "@roslin/base";
import type { ValidateFunction } from "ajv";
import { withoutFence } from "./fences.ts";

const MAX_ERRORS_SHOWN = 10;
const DRAFTS: [RegExp, string][] = [
  [/draft-0[467]/, "ajv"],
  [/2019-09/, "ajv/dist/2019.js"],
];

const compiled = new Map<string, ValidateFunction>();

/**
 * Throws `bad_input` for an invalid JSON Schema. An unknown keyword or format is an error: it would check nothing.
 * With `isStored` they are allowed, because an earlier release that did not check formats may have accepted the schema.
 */
export function compileSchema({ $schema, ...schema }: Record<string, unknown>, isStored = false): ValidateFunction {
  const id = JSON.stringify([$schema, schema, isStored]);
  const draft = DRAFTS.find(([pattern]) => pattern.test(String($schema)))?.[1] ?? "ajv/dist/2020.js";
  const Ajv = load(draft).default as typeof import("ajv").Ajv;
  try {
    const options = {
      allErrors: true,
      formats: formats(),
      strictSchema: !isStored,
      logger: false as const,
      multipleOfPrecision: 9,
      strictTypes: false,
      strictTuples: false,
    };
    const validate = compiled.get(id) ?? new Ajv(options).compile(schema);
    compiled.set(id, validate);
    return validate;
  } catch (error) {
    const why = messageOf(error)
      .replace(/^(schema is invalid|strict mode): /, "")
      .replaceAll("data/", "")
      .replace(/ ignored in schema at path.*/, `. Choose from ${Object.keys(formats()).join(", ")}, or use "pattern"`);
    throw new RoslinError("bad_input", `This is not a valid JSON Schema: ${why}.`, { cause: error });
  }
}

/** Parses a result and validates it. The JSON may be in a code fence, and a string needs no quotes. */
export function validateResult(schema: Record<string, unknown>, text: string): { data: unknown } | { faults: string } {
  const validate = compileSchema(schema, true);
  let faults: string;
  try {
    const data: unknown = JSON.parse(withoutFence(text).trim());
    if (validate(data)) return { data };
    const more = (validate.errors?.length ?? 0) - MAX_ERRORS_SHOWN;
    faults = (validate.errors ?? [])
      .slice(0, MAX_ERRORS_SHOWN)
      .map(({ instancePath, message, params }) => {
        const detail = params.allowedValues ?? params.additionalProperty;
        return `result${instancePath} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
      })
      .concat(more > 0 ? `…and ${more} more.` : [])
      .join("\n");
  } catch (error) {
    faults = messageOf(error);
  }
  return schema.type === "string" && validate(text) ? { data: text } : { faults };
}

export function isKnownFormat(name: string): boolean {
  return Object.hasOwn(formats(), name);
}

function formats(): typeof import("ajv-formats/dist/formats.js").fullFormats {
  return load("ajv-formats/dist/formats.js").fullFormats;
}

/** Ajv is loaded on first use, because most goals have no schema. */
function load(path: string) {
  return createRequire(import.meta.url)(path);
}
