export { Copy } from "./copy.ts";
export { Folder } from "./folder.ts";
export { toText } from "./git.ts";
export { type Edit, editsBy } from "./history.ts";
export { merge, requireMergeSupport, unresolved } from "./merge.ts";
export { type Pulled, pull } from "./pull.ts";
export { readIgnoreRules, repositoryOf, trackedContent } from "./repository.ts";
export { Store } from "./store.ts";
