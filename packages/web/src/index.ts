export { Browser } from "./browser.ts";
export { search } from "./search/search.ts";
