// Turns a source into a model, with names from the user where the file has none.

import { EspalierError, quote, suggest } from "../error.ts";
import { floatThreshold } from "../maths.ts";
import { withBooleans } from "../model/booleans.ts";
import { withInputs } from "../model/features.ts";
import { DEFAULT_TARGET, type Input, type Label, type Model, type NumberInput } from "../model/model.ts";
import { canonical } from "../spelling.ts";
import { counted, nameList } from "../text.ts";
import { withColumnsApplied } from "./columns.ts";
import { codeNames, MOST_NAMES, type SourceColumn, type SourceModel } from "./source.ts";

export interface Naming {
  readonly target?: string;
  readonly features?: readonly string[];
  readonly labels?: readonly string[];
  /** By column, its categories in the order of their codes. */
  readonly categories?: ReadonlyMap<string, readonly string[]>;
  /** More readings that mean missing, in any column. */
  readonly na?: readonly string[];
}

/** From here up, floats skip whole numbers. */
const FLOAT_WHOLE_LIMIT = 1 << 24;

/** Names go by position. One that the file has at another position means that the user expects them to reorder. */
function checkNames(flag: string, given: readonly string[], own: readonly (string | undefined)[]): void {
  if (given.length !== own.length) {
    throw new EspalierError(`${flag} lists ${counted(given.length, "name")}, but the model has ${own.length}.`);
  }
  const places = new Map(own.map((name, index) => [name, index]));
  const moved = given.find((name, index) => (places.get(name) ?? index) !== index);
  if (moved !== undefined) {
    throw new EspalierError(`${flag} has ${quote(moved)} in a different place than the model has.`, {
      remedy: "List the names in the order that the model was trained with.",
    });
  }
  if (new Set(given).size < given.length || given.includes("")) {
    throw new EspalierError(`${flag} lists an empty name, or one name twice.`);
  }
}

function named(flag: string, own: readonly string[] | number, given?: readonly string[]): readonly string[] {
  const names = typeof own === "number" ? codeNames(own) : own;
  if (given) checkNames(flag, given, typeof own === "number" ? names.map(() => undefined) : names);
  return given ?? names;
}

function labelsOf(source: SourceModel, given?: readonly string[]): readonly Label[] {
  if (source.labels === undefined) return [];
  const labels = named("--labels", source.labels, given);
  const whole = labels.every((label) => Number.isSafeInteger(Number(label)) && String(Number(label)) === label);
  return whole ? labels.map(Number) : labels;
}

/** The columns whose thresholds a float could not do justice to. */
function needingDoubles(source: SourceModel): Set<number> {
  const needing = new Set<number>();
  if (source.roundsInputs) return needing;
  const thresholds = new Map<number, Set<number>>();
  for (const { nodes } of source.trees) {
    for (const node of nodes) {
      if (node.kind === "leaf" || node.test.kind === "category" || node.test.threshold === Infinity) continue;
      const { feature, threshold } = node.test;
      if (source.columns[feature]?.float32) continue;
      thresholds.set(feature, (thresholds.get(feature) ?? new Set()).add(threshold));
    }
  }
  for (const [feature, distinct] of thresholds) {
    const floats = [...distinct].map(floatThreshold);
    if (new Set(floats).size < floats.length || floats.some((each) => Math.abs(each) >= FLOAT_WHOLE_LIMIT)) {
      needing.add(feature);
    }
  }
  return needing;
}

function columnNames(source: SourceModel, { features }: Naming): readonly string[] {
  const own = source.columns.map((column) => column.name);
  if (features) checkNames("--features", features, own);
  return features ?? own.map((name, index) => name ?? `c${index + 1}`);
}

/** How an input's cells are read. A cell that spells one of its `categories` is never missing. */
function readingOf(
  { missingCodes = [] }: SourceColumn,
  categories: readonly string[] = [],
): Pick<NumberInput, "imported" | "missingCodes"> {
  const spelled = new Set(missingCodes.length > 0 ? categories.map(canonical) : []);
  const codes = missingCodes.filter((code) => !spelled.has(canonical(code)));
  return { imported: true, ...(codes.length > 0 && { missingCodes: codes }) };
}

function inputsOf(source: SourceModel, names: readonly string[], { categories }: Naming): Input[] {
  const categorical = names.filter((_, index) => source.columns[index].categories !== undefined);
  for (const name of categories?.keys() ?? []) {
    if (categorical.includes(name)) continue;
    throw new EspalierError(`--categories names ${quote(name)}, which is not a column of categories.`, {
      remedy: suggest(name, categorical),
    });
  }
  const codes = source.columns.reduce(
    (sum, each) => sum + (typeof each.categories === "number" ? each.categories : 0),
    0,
  );
  if (codes > MOST_NAMES) {
    throw new EspalierError(`the model's categories have ${codes} codes, and the limit is ${MOST_NAMES}.`, {
      remedy: "Number each column's categories from 0 with no gaps, and train again.",
    });
  }
  const doubles = needingDoubles(source);
  return names.map((name, index) => {
    const column = source.columns[index];
    const known = column.categories;
    if (known === undefined)
      return { kind: "number", name, precision: doubles.has(index) ? "f64" : "f32", ...readingOf(column) };
    const given = categories?.get(name);
    // A file with only codes shows just those that its splits list, so there may be more.
    const count = typeof known === "number" ? Math.max(known, given?.length ?? 0) : known;
    const listed = named(`--categories for ${quote(name)}`, count, given);
    return { kind: "category", name, categories: listed, ...readingOf(column, listed) };
  });
}

/** What the user should know about names that neither they nor the file gave. */
export function namingNotices(source: SourceModel, model: Model, naming: Naming): string[] {
  const coded = model.features
    .filter(({ name }, index) => typeof source.columns[index].categories === "number" && !naming.categories?.has(name))
    .map(({ name }) => name);
  const notices: string[] = [];
  if (!naming.features && source.columns.some((column) => column.name === undefined)) {
    notices.push("The file does not name its columns, so they are c1, c2 and so on. Name them with --features.");
  }
  if (!naming.labels && typeof source.labels === "number") {
    notices.push("The file does not name its classes, so they are 0, 1 and so on. Name them with --labels.");
  }
  if (coded.length > 0) {
    notices.push(
      `The categories of ${nameList(coded, quote)} are the codes 0, 1 and so on. Name them with --categories.`,
    );
  }
  return notices;
}

export function modelOf(saved: SourceModel, naming: Naming): Model {
  const names = columnNames(saved, naming);
  const source = withColumnsApplied(saved, naming.na ?? [], (column) => naming.categories?.has(names[column]) ?? false);
  const { trees, ensemble } = source;
  return withBooleans({
    task: source.labels === undefined ? "regression" : "classification",
    target: naming.target ?? source.target ?? DEFAULT_TARGET,
    ...withInputs(inputsOf(source, names, naming)),
    labels: labelsOf(source, naming.labels),
    trees,
    ...(ensemble && { ensemble }),
  });
}
