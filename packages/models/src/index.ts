export { complete } from "./complete.ts";
export { openEmbedder } from "./embeddings/open.ts";
export { ModelError } from "./errors.ts";
export { spokenPart } from "./markup.ts";
export type { Model } from "./model.ts";
export { lessonOf } from "./quirks.ts";
export { modelsOffered, resolveModel } from "./resolve.ts";
export { withTextCalls } from "./text-calls.ts";
