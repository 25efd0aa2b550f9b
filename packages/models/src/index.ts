export { complete } from "./complete.ts";
export type { Endpoint } from "./endpoint.ts";
export { ModelError } from "./errors.ts";
export { type Keyring, resolveModel } from "./resolve.ts";
