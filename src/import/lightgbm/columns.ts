// LightGBM keeps the category names of pandas columns without saying which columns they were. Unordered ones are
// split as categories and ordered ones as numbers, while plain codes can be split as categories too.

import { EspalierError, quote, suggest } from "../../error.ts";
import { damaged, type SourceColumn } from "../source.ts";
import type { LightgbmModel } from "./text.ts";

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

/** The columns that `lists` belong to, unless more than one choice would fit, or none. */
function onlyPlaces(seen: readonly Seen[], lists: LightgbmModel["pandas"]): number[] | undefined {
  const categorical = seen.filter((column) => column.categorical).length;
  // ways[n] holds up to two ways to place the first n lists among the columns so far, each as a chain from its end.
  type Way = { readonly column: number; readonly before: Way } | null;
  const ways: Way[][] = [[null], ...lists.map(() => [])];
  seen.forEach((each, column) => {
    const may = each.categorical || lists.length > categorical;
    const must = each.categorical && lists.length >= categorical;
    for (let placed = lists.length; placed >= 0 && may; placed--) {
      const fits = placed > 0 && each.codes <= lists[placed - 1].length;
      const taking = fits ? ways[placed - 1].map((before) => ({ column, before })) : [];
      ways[placed] = [...(must ? [] : ways[placed]), ...taking].slice(0, 2);
    }
  });
  if (ways[lists.length].length !== 1) return undefined;
  const places: number[] = [];
  for (let [way] = ways[lists.length]; way; way = way.before) places.push(way.column);
  return places.reverse();
}

function givenPlaces(
  given: readonly string[],
  names: readonly string[],
  seen: Seen[],
  lists: LightgbmModel["pandas"],
): number[] {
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
  const places = categorical ? givenPlaces(categorical, names, seen, saved.pandas) : onlyPlaces(seen, saved.pandas);
  if (!places) {
    const lists = saved.pandas.slice(0, 8).map((list) => quote(list.join(", ")));
    throw new EspalierError(`the file does not say which columns have these categories: ${lists.join(" and ")}.`, {
      remedy: "List every column that had the pandas type `category` with --categorical.",
    });
  }
  const lists = new Map(places.map((column, at) => [column, saved.pandas[at]]));
  return seen.map(({ categorical, codes }, column) => ({
    name: saved.feature_names[column],
    categories: lists.get(column) ?? (categorical ? Math.max(codes, 1) : undefined),
  }));
}
