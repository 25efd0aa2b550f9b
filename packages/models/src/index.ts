export { complete } from "./complete.ts";
export { correctionFor } from "./corrections.ts";
export { openEmbedder } from "./embeddings/open.ts";
export type { Capabilities } from "./endpoint.ts";
export { ModelError } from "./errors.ts";
export { visibleText } from "./markup.ts";
export type { Model } from "./model.ts";
export { modelsOffered, resolveModel } from "./resolve.ts";
export { withTextCalls } from "./text-calls.ts";
