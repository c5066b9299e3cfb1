// Gives the new data the old model's categories and labels, with their spellings and codes. Callers and devices then
// keep their names and numbers, and a rule about one that no row has now can stay.

import type { Column, Dataset, InputType, Target } from "../../data/dataset.ts";
import { compareLabels } from "../../metrics/classes.ts";
import type { Label, Model } from "../../model/model.ts";
import { canonical } from "../../spelling.ts";
import { oldPlaces } from "./translate.ts";

interface OldCodes {
  readonly old: Model;
  /** Whether the old lists are whole and in order. A module has only what its code uses, so its lists are sorted anew. */
  readonly ordered: boolean;
  /** An old word that is now among these goes. */
  readonly missingCodes?: readonly string[];
}

/** The `known` words and then the new ones, with `values`, which index `now`, as codes in that list. */
function recoded<Word extends Label>(
  now: readonly Word[],
  values: Float64Array,
  known: readonly Word[],
  { ordered, missingCodes = [] }: OldCodes,
): { words: Word[]; values: Float64Array } {
  const missing = new Set(missingCodes.map(canonical));
  const respelled = oldPlaces(now, known).map((place, code) => known[place] ?? now[code]);
  const words = [...new Set([...known.filter((word) => !missing.has(canonical(String(word)))), ...respelled])];
  if (!ordered) words.sort(compareLabels);
  const places = new Map(words.map((word, code) => [word, code]));
  const codes = respelled.map((word) => places.get(word) as number);
  const same = codes.every((code, was) => code === was);
  return { words, values: same ? values : values.map((code) => codes[code] ?? Number.NaN) };
}

function withOldCategories(column: Column, type: InputType | undefined, codes: OldCodes): Column {
  const input = codes.old.inputs.find(({ name }) => name === column.name);
  if (column.kind !== "category" || type?.kind === "boolean") return column;
  if (input?.kind !== "category" && input?.kind !== "boolean") return column;
  const known = input.kind === "boolean" ? input.spellings : input.categories;
  const { words, values } = recoded(column.categories, column.values, known, codes);
  return { ...column, categories: words, values };
}

/** A target that has none of the old labels is another target, and takes nothing from them. */
function withOldLabels(target: Target, codes: OldCodes): Target {
  const { labels: was, labelSpellings } = codes.old;
  const { spellings: own, ...rest } = target;
  const places = oldPlaces(target.labels, was);
  const sameType = typeof target.labels[0] === typeof was[0];
  const allKnown = places.every((place) => place >= 0);
  if (places.every((place) => place < 0) && !(own && sameType)) return target;
  // A released module spells booleans as text, so its type is no guide.
  if (!sameType && !codes.ordered) return target;
  // Labels are all of one type, so one of another type turns them all into text.
  const [now, known] =
    sameType || allKnown ? [target.labels, was] : [own ?? target.labels.map(String), labelSpellings ?? was.map(String)];
  const { words: labels, values } = recoded(now, target.values, known, codes);
  const spelled = [...(labelSpellings ?? []), ...(own ?? [])];
  const spell = (label: Label): string => spelled.find((word) => word.toLowerCase() === String(label)) ?? String(label);
  return { ...rest, labels, values, ...(typeof labels[0] === "boolean" && { spellings: labels.map(spell) }) };
}

/** `types` says how the table wrote each of the dataset's inputs. */
export function withOldCodes(dataset: Dataset, types: readonly InputType[], codes: OldCodes): Dataset {
  return {
    ...dataset,
    columns: dataset.columns.map((column, index) => withOldCategories(column, types[index], codes)),
    target: withOldLabels(dataset.target, codes),
  };
}
