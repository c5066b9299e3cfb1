export { formatModel } from "./format-file.ts";
export { parseModel } from "./parse-file.ts";
