export { Namespace } from "./namespace.ts";
export { splitNotes } from "./notes.ts";
export { recall } from "./recall.ts";
