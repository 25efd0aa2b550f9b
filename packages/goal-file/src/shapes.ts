import { suggest } from "@roslin/base";
import * as z from "zod";
import { hinted, type Json } from "./hints.ts";
import type { Path } from "./problems.ts";

/** Fails the transform that `context` belongs to. */
export function refuse(context: z.RefinementCtx, message: string): never {
  context.addIssue({ code: "custom", message });
  return z.NEVER;
}

/** Parses a value inside a transform, which gets the errors. */
export function parseWithin<T extends z.ZodType>(context: z.RefinementCtx, schema: T, value: unknown): z.output<T> {
  const { data, error } = schema.safeParse(value);
  for (const { message, path } of error?.issues ?? []) context.addIssue({ code: "custom", message, path });
  return data ?? z.NEVER;
}

/** A map in which every key is optional, and an unknown one is an error that suggests the closest key. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  elsewhere: (key: string) => string | undefined = () => undefined,
) {
  const keys = Object.keys(shape);
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys
          .map((key) => `Unknown key ${JSON.stringify(key)}. ${elsewhere(key) ?? suggest(key, keys)}`)
          .join("\n")
      : `Expected a map with keys such as ${keys.slice(0, 4).join(", ")}.`;
  return z.strictObject(shape, { error }).partial();
}

/** A section that can be written as just the value of `key`, as in `sandbox: docker`. */
export function shorthand<T extends z.ZodType>(key: string, schema: T) {
  const expand = (value: unknown) => (typeof value === "string" || Array.isArray(value) ? { [key]: value } : value);
  return hinted(z.preprocess(expand, schema), (whole) => ({ anyOf: [(whole.properties as Json)[key], whole] }));
}

/** A section, or else one value. Unlike a union, it reports the errors of the form that was written. */
export function scalarOr<Scalar extends z.ZodType, Section extends z.ZodType>(scalar: Scalar, whole: Section) {
  return z.unknown().transform((value, context): z.output<Scalar> | z.output<Section> => {
    const isSection = typeof value === "object" && !Array.isArray(value);
    const { data, error } = (isSection ? whole : scalar).safeParse(value);
    context.issues.push(...((error?.issues ?? []) as z.core.$ZodRawIssue[]));
    return data ?? z.NEVER;
  });
}

/** A list. A single value counts as a list of one, and empty items are left out. */
export function list<T extends z.ZodType>(item: T) {
  const items = z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item.optional()));
  return hinted(items, (many) => ({ anyOf: [many.items, many] })).transform((items) =>
    items.filter((value): value is z.output<T> => value !== undefined),
  );
}

export function map<T extends z.ZodType>(what: string, value: T, key: z.ZodString = z.string()) {
  const error = (issue: z.core.$ZodRawIssue) =>
    issue.code === "invalid_key" ? issue.issues[0]?.message : `Expected ${what}, one "name: value" on each line.`;
  return z.record(key, value, { error });
}

export interface Reporter {
  error(path: Path, message: string, part?: "key" | "value"): void;
}

/** Parses the value found at `path`. If it is wrong, reports each error at its position and returns undefined. */
export function parseAt<T extends z.ZodType>(
  schema: T,
  value: unknown,
  path: Path,
  reporter: Reporter,
): z.output<T> | undefined {
  const result = schema.safeParse(value);
  for (const issue of result.error?.issues ?? []) {
    const at = [...path, ...(issue.path as Path)];
    if (issue.code === "unrecognized_keys") {
      const messages = issue.message.split("\n");
      for (const [index, key] of issue.keys.entries()) reporter.error([...at, key], messages[index] ?? "", "key");
    } else {
      reporter.error(at, issue.message, issue.code === "invalid_key" ? "key" : "value");
    }
  }
  return result.data;
}

/** Drops the keys whose values are undefined, so that they override nothing when the object is spread. */
export function defined<T extends object>(value: T): Partial<T> {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as Partial<T>;
}
