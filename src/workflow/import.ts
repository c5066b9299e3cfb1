// `importModel`: converts a model that another library saved.

import type { Table } from "../data/table.ts";
import { EspalierError } from "../error.ts";
import { modelOf, type Naming, namingNotices } from "../import/naming.ts";
import { readSource } from "../import/read-source.ts";
import type { Model } from "../model/model.ts";
import { leafCount } from "../model/tree.ts";
import { validateModel } from "../model/validate.ts";
import { checkPath } from "./options/arguments.ts";
import { checkApplicable, checkOptions } from "./options/check.ts";
import { type CategoryNames, type ImportOptions, importOptions } from "./options/import.ts";
import type { WholeNumbersSummary } from "./whole-numbers.ts";

export interface Imported {
  readonly model: Model;
  /** The library that saved the model, and its kind. */
  readonly source: string;
  readonly leaves: number;
  /** Whole sentences on what the file left open. */
  readonly notices: readonly string[];
  /** With `wholeNumbers`: what rounding changed. */
  readonly wholeNumbers?: WholeNumbersSummary;
}

function categoriesByColumn(given: CategoryNames = []): Naming["categories"] {
  if (!Array.isArray(given)) return new Map(Object.entries(given as Exclude<CategoryNames, readonly string[]>));
  return new Map(
    given.map((text: string) => {
      const at = text.indexOf("=");
      const names = text.slice(at + 1).split(",");
      return [text.slice(0, at).trim(), names.map((name) => name.trim())];
    }),
  );
}

/** The model with its library's own arithmetic. */
async function importExactly(path: string, options: ImportOptions): Promise<Imported> {
  checkPath(path);
  checkOptions(importOptions, options);
  const naming = { ...options, categories: categoriesByColumn(options.categories) };
  try {
    const source = await readSource(path, options);
    const { library, labels = 0 } = source;
    checkApplicable(importOptions, options, { isEnsemble: source.ensemble !== undefined });
    checkApplicable(importOptions, options, { library, classes: typeof labels === "number" ? labels : labels.length });
    const model = modelOf(source, naming);
    validateModel(model);
    const notices = [...(source.notices ?? []), ...namingNotices(source, model, naming)];
    return { model, source: `${source.library} ${source.kind}`, leaves: leafCount(model), notices };
  } catch (error) {
    throw error instanceof EspalierError ? new EspalierError(error.problem, { ...error.where, file: path }) : error;
  }
}

/** `importModel`, with what there is to tell about the import. `data` is a table to measure `wholeNumbers` on. */
export async function importWithSummary(path: string, options: ImportOptions = {}, data?: Table): Promise<Imported> {
  const exact = await importExactly(path, options);
  if (!options.wholeNumbers) return exact;
  const rounded = (await import("./whole-numbers.ts")).roundImported(exact.model, data);
  return { ...exact, ...rounded, notices: [...exact.notices, ...rounded.notices] };
}

/** Reads a model that XGBoost, LightGBM or Spark ML saved, or that templates/export_sklearn.py wrote. */
export async function importModel(path: string, options: ImportOptions = {}): Promise<Model> {
  return (await importWithSummary(path, options)).model;
}
