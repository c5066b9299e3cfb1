// The model file, written and read.

export { formatModel } from "./format-file.ts";
export { parseModel } from "./parse-file.ts";
