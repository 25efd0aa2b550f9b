export * from "./async.ts";
export * from "./errors.ts";
export * from "./format.ts";
export * from "./memoize.ts";
export * from "./redactor.ts";
export * from "./suggestions.ts";
export * from "./text.ts";
export * from "./tokens.ts";
