export { Extensions } from "./extensions.ts";
