export { packAbove } from "./above.ts";
export { parseBundle, unpack } from "./bundle.ts";
export { fitGuides, fitSkills } from "./fit.ts";
export { GuideReader, hasGuidance } from "./guides.ts";
export { packSkills } from "./named-skills.ts";
export { findSkills, uniqueByName } from "./skills.ts";
export { Tree } from "./tree.ts";
