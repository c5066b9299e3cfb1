// Checks the library's arguments, since a caller may have no type checker. A path, a promise or nothing, given where a
// model or a table is wanted, becomes an error that says what to give.

import { withConventions } from "../../data/conventions.ts";
import { asImported } from "../../data/imported.ts";
import type { Table } from "../../data/table.ts";
import { EspalierError, quote } from "../../error.ts";
import type { Model } from "../../model/model.ts";
import { isStream } from "../../model/stream/read.ts";
import { windowsOf } from "../windows.ts";

function described(given: unknown): string {
  if (typeof given === "string") return `the text ${quote(given)}`;
  if (given instanceof Promise) return "a promise";
  if (Array.isArray(given)) return "this list";
  if (typeof given === "function") return "a function";
  return typeof given === "object" && given !== null ? "this object" : String(given);
}

export function wrongArgument(wanted: string, given: unknown, remedy?: string): EspalierError {
  return new EspalierError(`${wanted} is needed, not ${described(given)}.`, { remedy });
}

export function checkModel(model: Model): void {
  // A model file's parsed JSON has trees too, but spells their nodes in another way.
  if (Array.isArray(model?.trees) && !("format" in model)) return;
  throw wrongArgument("a model", model, "Get one with `await train(table, options)` or `await loadModel(path)`.");
}

export function checkTable(table: Table): void {
  if (Array.isArray(table?.columns) && table.lines instanceof Uint32Array) return;
  throw wrongArgument("a table", table, "Make one with `await readTable(path)`, tableFromRecords or tableFromColumns.");
}

export function checkPath(path: string): void {
  if (typeof path !== "string") throw wrongArgument("a path", path);
}

/** One path or several, as a list. */
export function pathList(paths: string | readonly string[]): string[] {
  const list = [paths].flat();
  for (const path of list) checkPath(path);
  return list;
}

/** A table as the model's own was read. For a stream, its rows are still samples. */
export function asTrained(model: Model, table: Table): Table {
  checkModel(model);
  checkTable(table);
  const read = asImported(table, model.inputs);
  return model.training ? withConventions(read, model.target, model.training.reading) : { ...read, anyUnit: true };
}

/** Every table that a model is to predict comes through here. For a stream, the result has a row for each window. */
export function tableFor(model: Model, table: Table, recording?: string): Table {
  const read = asTrained(model, table);
  return isStream(model) ? windowsOf(model, read, recording) : read;
}
