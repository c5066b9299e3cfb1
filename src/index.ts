export { EspalierError } from "./error.ts";
export { formatModel, parseModel } from "./model/file.ts";
export type * from "./model/model.ts";
export { evaluate } from "./workflow/evaluate.ts";
export { generate, writeOutputs } from "./workflow/generate.ts";
export { loadModel } from "./workflow/model-file.ts";
export { type Summary, summarise } from "./workflow/summary.ts";
export { readTable, type Table, tableFromColumns, tableFromRecords } from "./workflow/table.ts";
export { type Progress, type TrainOptions, train } from "./workflow/train.ts";
