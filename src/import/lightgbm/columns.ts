// LightGBM keeps the category names of pandas columns without saying which columns they were. Unordered ones are
// split as categories and ordered ones as numbers, while plain codes can be split as categories too.

import { EspalierError, quote, suggest } from "../../error.ts";
import { NUMERAL } from "../../spelling.ts";
import { damaged, type SourceColumn } from "../source.ts";
import { floatColumns } from "./floats.ts";
import type { LightgbmModel } from "./text.ts";

type Lists = readonly (readonly string[])[];

interface Seen {
  readonly categorical: boolean;
  /** How many codes its values would need, or Infinity if they cannot be codes. */
  readonly codes: number;
}

/** A column's `info` is `[least:greatest]`, a list of codes, or `none` when training found no use for it. */
function seenIn(info: string, declared: boolean): Seen {
  if (info === "none") return { categorical: declared, codes: 0 };
  const categorical = !info.startsWith("[");
  const values = (categorical ? info : info.slice(1, -1)).split(":").map(Number);
  const whole = values.every((value) => Number.isInteger(value) && (categorical || value >= 0));
  if (categorical && !whole) throw damaged("feature_infos is not valid");
  return { categorical, codes: whole ? values.reduce((most, value) => Math.max(most, value + 1), 0) : Infinity };
}

/** The one way to give each of `count` lists, in order, a column that `fits` it, leaving out none that `must` have one. */
function onlyPlacement(
  seen: readonly Seen[],
  count: number,
  fits: (column: number, list: number) => boolean,
  must: (column: Seen) => boolean,
): number[] | undefined {
  // ways[n] holds up to two ways to place the first n lists among the columns so far, each as a chain from its end.
  type Way = { readonly column: number; readonly before: Way } | null;
  const ways: Way[][] = [[null], ...Array.from({ length: count }, () => [])];
  seen.forEach((each, column) => {
    for (let placed = count; placed >= 0; placed--) {
      const taking =
        placed > 0 && fits(column, placed - 1) ? ways[placed - 1].map((before) => ({ column, before })) : [];
      ways[placed] = [...(must(each) ? [] : ways[placed]), ...taking].slice(0, 2);
    }
  });
  if (ways[count].length !== 1) return undefined;
  const places: number[] = [];
  for (let [way] = ways[count]; way; way = way.before) places.push(way.column);
  return places.reverse();
}

/** The columns that `lists` belong to, unless more than one choice would fit, or none. */
function onlyPlaces(seen: readonly Seen[], lists: Lists): number[] | undefined {
  const categorical = seen.filter((column) => column.categorical).length;
  const holds = (column: number, list: number): boolean => seen[column].codes <= lists[list].length;
  const usual = onlyPlacement(
    seen,
    lists.length,
    (column, list) => (seen[column].categorical || lists.length > categorical) && holds(column, list),
    (column) => column.categorical && lists.length >= categorical,
  );
  if (!usual) return undefined;
  // A list may yet be an ordered category's, while the categorical column holds plain codes. That is likely if a column
  // of numbers reaches its last code and the categorical one does not. A list of numbers on the wrong column would raise
  // no error later, so there a column that fits as well is enough, unless the numbers are the codes.
  const needed = lists.map((list, at) => {
    const silent = list.every((name) => NUMERAL.test(name)) && list.some((name, code) => name !== String(code));
    const { codes } = seen[usual[at]];
    return silent ? Math.max(codes, list.length / 2, 2) : Math.max(codes + 1, list.length);
  });
  const rivals = (column: number, list: number): boolean =>
    holds(column, list) && (seen[column].categorical || usual.includes(column) || seen[column].codes >= needed[list]);
  return onlyPlacement(seen, lists.length, rivals, () => false);
}

function givenPlaces(given: readonly string[], names: readonly string[], seen: Seen[], lists: Lists): number[] {
  const stranger = given.find((name) => !names.includes(name));
  if (stranger !== undefined) {
    throw new EspalierError(`the model has no column ${quote(stranger)}.`, { remedy: suggest(stranger, names) });
  }
  const places = [...seen.keys()].filter((column) => given.includes(names[column]));
  if (places.length !== lists.length || places.some((column, at) => seen[column].codes > lists[at].length)) {
    throw new EspalierError(`--categorical does not fit the file's ${lists.length} lists of pandas categories.`);
  }
  return places;
}

/** `categorical` names the columns that were pandas categories, by their `names`. */
export function columnsOf(
  saved: LightgbmModel,
  names: readonly string[],
  categorical?: readonly string[],
): SourceColumn[] {
  const declared = new Set(saved.declared);
  const seen = saved.feature_infos.map((info, column) => seenIn(info, declared.has(column)));
  const pandas = saved.pandas.map((list) => list.categories);
  const places = categorical ? givenPlaces(categorical, names, seen, pandas) : onlyPlaces(seen, pandas);
  if (!places) {
    const lists = pandas.slice(0, 8).map((list) => quote(list.join(", ")));
    throw new EspalierError(`the file does not say which columns have these categories: ${lists.join(" and ")}.`, {
      remedy: "List every column that had the pandas type `category` with --categorical.",
    });
  }
  const lists = new Map(places.map((column, at) => [column, saved.pandas[at]]));
  const floats = floatColumns(saved);
  return seen.map(({ categorical, codes }, column) => ({
    name: saved.feature_names[column],
    ...(lists.get(column) ?? (categorical ? { categories: Math.max(codes, 1) } : { float32: floats[column] })),
  }));
}
