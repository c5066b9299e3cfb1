// Selects a table's target, features, weights and groups, to make a dataset for training.

import { EspalierError, quote } from "../error.ts";
import type { DateOrder } from "../spelling.ts";
import { counted, MOST_LISTED, nameList } from "../text.ts";
import { booleanSpellings, booleansOf } from "./booleans.ts";
import { takeRows } from "./builder.ts";
import { joinSpellings, sortCategories, spellingsOf } from "./categories.ts";
import type { AmountFormat, Column, Dataset, InputType, Target } from "./dataset.ts";
import { columnType } from "./encode.ts";
import { holdsNumbers, type Unfit, unfitness } from "./kinds.ts";
import { TABLE_LIMITS } from "./limits.ts";
import { numberFormat } from "./marks.ts";
import { amountFormat, bareNumbers, isPlain, numbersOf, rowAmongNumbers, withoutUnit } from "./numbers.ts";
import { noSuchTarget } from "./read/suggest-pattern.ts";
import { givenGroups, repeatedIds, timesOf } from "./row-keys.ts";
import {
  type Cells,
  columnFinder,
  fileOf,
  isBlank,
  listedNames,
  noSuchColumn,
  shellWord,
  spelling,
  type Table,
} from "./table.ts";
import { holdsWords, readTarget, type Task, usableRows, weightsOf } from "./target.ts";
import { dateOrderOf, timestampsOf } from "./timestamps.ts";

export interface ColumnChoices {
  readonly target?: string;
  readonly ignore?: readonly string[];
  readonly keep?: readonly string[];
  readonly categorical?: readonly string[];
  readonly task?: Task;
  readonly weight?: string;
  readonly group?: string;
}

export interface Selection {
  readonly dataset: Dataset;
  /** How the table wrote each of the dataset's columns. */
  readonly inputs: readonly InputType[];
  /** The timestamps whose parts are to be offered. */
  readonly dates: readonly string[];
  /** The inputs that only formulas read, and that no split may test. */
  readonly hidden: readonly string[];
  /** The dataset's rows, as the table has them. */
  readonly table: Table;
  /** The dates that are left out, if any are, and which of the notices says so. */
  readonly leftOutDates?: { readonly names: readonly string[]; readonly notice: string };
  /** Sentences on the rows and columns that were left out. */
  readonly notices: string[];
}

/** What an earlier model settled, for a retrain to keep to. */
export interface Settled {
  /** The columns that come first among the inputs, in this order. */
  readonly order?: readonly string[];
  /** The columns that are features, whatever they look like. */
  readonly inputs: readonly string[];
  /** The columns that are categories even if they spell booleans. */
  readonly spelled: readonly string[];
  /** The columns that are categories or labels even if they look like amounts. */
  readonly worded?: readonly string[];
  /** The columns that are timestamps, each with the order for dates that leave it open. */
  readonly timestamps: readonly { readonly name: string; readonly order?: DateOrder }[];
}

const UNSETTLED: Settled = { inputs: [], spelled: [], timestamps: [] };

const ROLES = ["target", "weight", "group", "ignore", "keep"] as const;
type ColumnRole = (typeof ROLES)[number];

/** The columns that each option names, by the table's own spelling. */
function namedColumns(
  table: Table,
  choices: ColumnChoices,
): { roles: Map<string, ColumnRole>; categorical: Set<string> } {
  const find = columnFinder(table);
  const named = (option: ColumnRole | "categorical"): string[] => {
    return listedNames(find, [choices[option] ?? []].flat()).map((name) => {
      const cells = find(name);
      if (!cells) throw (option === "target" ? noSuchTarget : noSuchColumn)(table, name, ` for --${option}`);
      return cells.name;
    });
  };
  const roles = new Map<string, ColumnRole>();
  for (const role of ROLES) {
    for (const column of named(role)) {
      const earlier = roles.get(column) ?? role;
      const harmless = role === "ignore" && (earlier === "weight" || earlier === "group");
      if (earlier !== role && !harmless) {
        throw new EspalierError(`--${earlier} and --${role} both name it.`, { column, remedy: "Give it to only one." });
      }
      roles.set(column, earlier);
    }
  }
  return { roles, categorical: new Set(named("categorical")) };
}

/** Ends a remedy for a feature that is not all numbers. */
function otherKinds(name: string): string {
  return `--categorical ${shellWord(name)} if the column holds categories, or --ignore ${shellWord(name)}`;
}

function readInput(table: Table, cells: Cells, kind: "number" | "text" | "category"): [InputType, Column] {
  const { name } = cells;
  const spellings = kind === "text" && booleanSpellings(cells);
  if (spellings) {
    const values = booleansOf(table, cells);
    const input: InputType = { kind: "boolean", name, spellings, ...(values.includes(NaN) && { nullable: true }) };
    return [input, { ...columnType(input), values }];
  }
  const column = readFeature(table, cells, kind === "number");
  if (column.kind === "category") return [{ kind: "category", name, categories: column.categories }, column];
  return [{ kind: "number", name, ...numberFormat(table, cells) }, column];
}

function readTimestamps(table: Table, cells: Cells, known?: DateOrder): [InputType, Column] {
  const order = dateOrderOf(table, cells, known);
  const input: InputType = { kind: "timestamp", name: cells.name, ...(order && { order }) };
  return [input, { ...columnType(input), values: timestampsOf(table, cells, order) }];
}

function readFeature(table: Table, cells: Cells, numeric: boolean): Column {
  const { name } = cells;
  if (numeric) {
    if (isPlain(table, cells)) return { kind: "number", name, values: cells.values };
    const otherwise = `, or give ${otherKinds(name)}`;
    return { kind: "number", name, values: numbersOf(table, cells, { otherwise }) };
  }
  const spellings = spellingsOf(cells);
  if (spellings.words.length > TABLE_LIMITS.categories) {
    throw new EspalierError(
      `there are more than the limit of ${counted(TABLE_LIMITS.categories, "different value")}.`,
      {
        ...fileOf(table),
        column: name,
        remedy: `Give --ignore ${shellWord(name)}, or merge its rare categories.`,
      },
    );
  }
  return { kind: "category", name, ...(cells.sorted ?? sortCategories(spellings)) };
}

function leftOutNotices(unfit: ReadonlyMap<string, Unfit>): string[] {
  const byReason = new Map<Unfit["holds"], string[]>();
  for (const [name, { holds }] of unfit) {
    // A column with neither a name nor a cell is only a separator at the end of each line.
    if (holds === "nothing" && /^c\d+$/.test(name)) continue;
    if (!byReason.get(holds)?.push(name)) byReason.set(holds, [name]);
  }
  return [...byReason].map(([holds, names]) => {
    const shown = names.slice(0, MOST_LISTED);
    const [verb, them] = names.length === 1 ? ["holds", "it"] : ["hold", "them"];
    const remedy = holds === "nothing" ? "" : ` To use ${them}, give --keep ${shellWord(shown.join(","))}.`;
    return `Left out ${nameList(names, quote)}, which ${verb} ${holds}.${remedy}`;
  });
}

/** `table` with bare numbers in each column of amounts that is `wanted`, and how those columns were written. */
function withoutUnits(
  table: Table,
  wanted: (name: string) => boolean,
  otherwise: (name: string) => string,
): [Table, Map<string, AmountFormat>] {
  const formats = new Map<string, AmountFormat>();
  const columns = table.columns.map((cells) => {
    if (!wanted(cells.name)) return cells;
    const [own, settled] = [amountFormat(cells), table.amounts?.get(cells.name)];
    if (!own && !settled) return cells;
    const format = { ...own, ...settled };
    if (!settled && !holdsNumbers(bareNumbers(cells, format))) return cells;
    formats.set(cells.name, format);
    return withoutUnit(table, cells, format, otherwise(cells.name));
  });
  return [formats.size > 0 ? { ...table, columns } : table, formats];
}

function unitNotices(formats: readonly (readonly [string, AmountFormat])[]): string[] {
  const byUnit = new Map<string, string[]>();
  for (const [name, { unit }] of formats) if (unit && !byUnit.get(unit)?.push(name)) byUnit.set(unit, [name]);
  const dashed = formats.flatMap(([name, { dash }]) => (dash ? name : []));
  return [
    ...[...byUnit].map(([unit, names]) => `Read ${nameList(names, quote)} as numbers in ${quote(unit)}.`),
    ...(dashed.length > 0 ? [`Read a dash as 0 in ${nameList(dashed, quote)}.`] : []),
  ];
}

function nearlyNumbersNotices(cells: Cells): string[] {
  const row = rowAmongNumbers(cells);
  if (row === undefined) return [];
  const cause = `cells such as ${quote(spelling(cells, row))} make it text`;
  return [`Most of ${quote(cells.name)} looks like numbers, but ${cause}. If it holds numbers, correct those cells.`];
}

function rowNotices(table: Table, target: Target, used: number): string[] {
  let blank = 0;
  let missing = 0;
  for (let row = 0; row < table.rows; row++) {
    if (!Number.isNaN(target.values[row])) continue;
    if (table.columns.every((cells) => isBlank(cells, row))) blank++;
    else missing++;
  }
  const weightless = table.rows - used - blank - missing;
  return [
    ...(missing > 0 ? [`Left out ${counted(missing, "row")} with no ${quote(target.name)}.`] : []),
    ...(weightless > 0 ? [`Left out ${counted(weightless, "row")} of weight 0.`] : []),
  ];
}

/**
 * Decides what each column is, and which rows and columns to train on. Columns of plain numbers are not copied.
 * The `operands` of formulas are inputs even where they are left out as features.
 */
export function selectDataset(
  whole: Table,
  choices: ColumnChoices,
  settled: Settled = UNSETTLED,
  operands: readonly string[] = [],
): Selection {
  if (choices.target === undefined) {
    const last = whole.columns.at(-1)?.name ?? "COL";
    const remedy = `Name the column to predict, as in --target ${shellWord(last)}.`;
    throw new EspalierError("there is no target.", { remedy });
  }
  const { roles, categorical } = namedColumns(whole, choices);
  const withRole = (from: Table, role: ColumnRole): Cells | undefined =>
    from.columns.find((cells) => roles.get(cells.name) === role);
  const mayBeAmounts = (name: string): boolean => !categorical.has(name) && !settled.worded?.includes(name);
  const targetOf = (from: Table, joins: string[] = []): Target => {
    const { name } = withRole(from, "target") as Cells;
    const { task } = choices;
    const declared = categorical.has(name);
    if (task === "regression" && declared) {
      throw new EspalierError("--categorical makes the target a class, but --task regression makes it a number.");
    }
    const [plain, formats] = withoutUnits(
      from,
      (each) => each === name && mayBeAmounts(name),
      () => (task === "regression" ? "" : `, or give --categorical ${shellWord(name)} if the target holds classes`),
    );
    const [cells, spelled] = [withRole(plain, "target") as Cells, settled.spelled.includes(name)];
    const words = !declared && holdsWords(cells, task) && (spelled || !booleanSpellings(cells));
    const target = readTarget(plain, words ? joinSpellings(plain, cells, joins, true) : cells, task, declared, spelled);
    return formats.has(name) ? { ...target, amounts: formats.get(name) } : target;
  };

  const joins: string[] = [];
  const everyTarget = targetOf(whole, joins);
  const rows = usableRows(whole, everyTarget, withRole(whole, "weight"));
  const written = rows ? takeRows(whole, rows) : whole;
  const [table, formats] = withoutUnits(
    written,
    (name) => mayBeAmounts(name) && ((roles.get(name) ?? "keep") === "keep" || operands.includes(name)),
    (name) => (operands.includes(name) ? "" : `, or give ${otherKinds(name)}`),
  );
  const offered = table.columns.filter(({ name }) => (roles.get(name) ?? "keep") === "keep");
  const numeric = offered.map((cells) => !categorical.has(cells.name) && holdsNumbers(cells));

  const target = rows ? targetOf(written) : everyTarget;
  const surroundings = { table, target };
  const isOpen = ({ name }: Cells): boolean =>
    !roles.has(name) && !categorical.has(name) && !settled.inputs.includes(name);
  const ignored = table.columns.filter(({ name }) => roles.get(name) === "ignore");
  const ids = repeatedIds([...offered.filter(isOpen), ...ignored]);

  const unfit = new Map<string, Unfit>();
  for (const [index, cells] of offered.entries()) {
    if (!isOpen(cells)) continue;
    const repeats: Unfit | undefined = ids.some(({ column }) => column === cells.name)
      ? { holds: "ids", beside: 1 }
      : undefined;
    const reason = unfitness(cells, numeric[index], surroundings) ?? repeats;
    if (reason) unfit.set(cells.name, reason);
  }
  const sure = offered.length - unfit.size;
  for (const [name, { beside = 0 }] of unfit) if (sure < beside) unfit.delete(name);
  const leftOut = [...unfit].filter(([name]) => !operands.includes(name));
  const times = leftOut.filter(([, { holds }]) => holds === "timestamps");
  const names = times.flatMap(([name, { clock }]) => (clock ? [] : name));
  const leftOutDates = names.length > 0 ? { names, notice: leftOutNotices(new Map(times))[0] } : undefined;
  const notices = [...(rows ? rowNotices(whole, everyTarget, rows.length) : []), ...leftOutNotices(new Map(leftOut))];

  const features = new Map(offered.flatMap((cells, index) => (unfit.has(cells.name) ? [] : [[cells, numeric[index]]])));
  const places = new Map(settled.order?.map((name, place) => [name, place]));
  const placeOf = ({ name }: Cells): number => places.get(name) ?? places.size;
  const used = table.columns
    .filter((cells) => features.has(cells) || operands.includes(cells.name))
    .sort((a, b) => placeOf(a) - placeOf(b));
  const read = used.map((cells) => {
    const { name } = cells;
    if (categorical.has(name)) return readInput(table, cells, "category");
    const numbers = features.get(cells) ?? holdsNumbers(cells);
    const asked = (roles.get(name) === "keep" || operands.includes(name)) && !settled.inputs.includes(name);
    const timestamp = asked && settled.timestamps.find((each) => each.name === name);
    if (timestamp) return readTimestamps(table, cells, timestamp.order);
    const reason = asked && unfitness(cells, numbers, surroundings);
    if (reason && reason.holds === "timestamps" && !reason.clock) return readTimestamps(table, cells);
    if (numbers) return readInput(table, cells, "number");
    const kind = settled.spelled.includes(name) ? "category" : "text";
    return readInput(
      table,
      kind === "text" && booleanSpellings(cells) ? cells : joinSpellings(table, cells, joins),
      kind,
    );
  });
  const inputs = read.map(([input]) => (input.kind === "number" ? { ...input, ...formats.get(input.name) } : input));
  const amounts = [...formats].filter(([name]) => used.some((cells) => cells.name === name));
  const texts = offered.filter(
    (cells, at) => !numeric[at] && isOpen(cells) && unfit.get(cells.name)?.holds !== "timestamps",
  );
  notices.push(
    ...unitNotices(target.amounts ? [...amounts, [target.name, target.amounts]] : amounts),
    ...joins,
    ...texts.flatMap(nearlyNumbersNotices),
  );
  const timestamps = inputs.flatMap(({ kind, name }) => (kind === "timestamp" ? name : []));
  const hidden = used.flatMap((cells) => (features.has(cells) && !timestamps.includes(cells.name) ? [] : cells.name));
  const columns = read.map(([, column]) => column);
  if (columns.length === 0) {
    const remedy = notices.join("\n") || "A table needs a column beside its target.";
    throw new EspalierError("no column is left to learn from.", { ...fileOf(table), remedy });
  }
  const [weight, group] = [withRole(table, "weight"), withRole(table, "group")];
  const groups = group ? givenGroups(table, group) : ids.find(({ column }) => unfit.has(column) || roles.has(column));
  // A column that is ignored still says when a row was recorded, and so do dates that are kept.
  const timing = (cells: Cells): [Cells, Unfit][] => {
    const reason = isOpen(cells) ? unfit.get(cells.name) : unfitness(cells, holdsNumbers(cells), surroundings);
    return reason && (!reason.clock || isOpen(cells) || ignored.includes(cells)) ? [[cells, reason]] : [];
  };
  const dataset = {
    rows: table.rows,
    columns,
    target,
    ...(weight && { weights: weightsOf(table, weight) }),
    ...(groups && { groups }),
    times: () => timesOf([...offered, ...ignored].flatMap(timing)),
  };
  return {
    dataset,
    inputs,
    dates: timestamps.filter((name) => roles.get(name) === "keep"),
    hidden,
    table: written,
    leftOutDates,
    notices,
  };
}
