export { MODEL_SIGNATURE } from "./file-schema.ts";
export { formatModel } from "./format-file.ts";
export { parseModel } from "./parse-file.ts";
