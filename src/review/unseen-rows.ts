// Which rows of a table a model's digests show that it was not trained on.

import type { Column, Dataset } from "../data/dataset.ts";
import { log } from "../maths.ts";
import type { Feature, Label, Model } from "../model/model.ts";
import { sampledInputs, samplesOf, shareByDigests, shareBySample } from "./row-digests.ts";
import { DIGEST_RANGE, digestOf, hashRows } from "./row-hashes.ts";

/** Two samples' estimates of the share that was trained on may differ by this much. */
const SHARE_NOISE = 0.1;

/** Where new rows equal old ones more often, those that do not are the rare ones, and their score would be biased. */
const MOST_CHANCE = 0.05;

/**
 * The first and last row of the longest run of `sampled` rows that are all new, as where a batch was added to a table.
 * The run is empty unless a shuffled table would have one so long less than once in a thousand times.
 */
function addedRun(sampled: Int32Array, isNew: (row: number) => boolean): [number, number] {
  let [length, longest, end] = [0, 0, 0];
  sampled.forEach((row, at) => {
    length = isNew(row) ? length + 1 : 0;
    if (length > longest) [longest, end] = [length, at];
  });
  const share = sampled.filter(isNew).length / sampled.length;
  const significant = longest > 0 && -longest * log(share) > log(1000 * sampled.length);
  return significant ? [sampled[end - longest + 1], sampled[end]] : [0, -1];
}

/** Whether one word has gone from the rows and another has come. Old rows would then look new. */
function mayBeRenamed(was: readonly Label[], words: readonly Label[], codes: Float64Array): boolean {
  if (was.length === 0) return false;
  const known = new Set(was.map(String));
  const present = new Set([...new Set(codes)].flatMap((code) => (code >= 0 ? String(words[code]) : [])));
  return [...known].some((word) => !present.has(word)) && [...present].some((word) => !known.has(word));
}

/**
 * The rows of `data` that `model` is known not to have been trained on: all of them where chance explains its matches,
 * and otherwise those that a sample would hold and does not, with any batch that they show to have been added. Only a
 * sample that has the model's latest rows can tell.
 */
export function unseenRows(model: Model, data: Dataset): Int32Array {
  if (mayBeRenamed(model.labels, data.target.labels, data.target.values)) return new Int32Array();
  const columns = new Map(data.columns.map((column) => [column.name, column]));
  const isAlike = (was: Feature, now?: Column): boolean =>
    was.kind === "category" && now?.kind === "category"
      ? !mayBeRenamed(was.categories, now.categories, now.values)
      : was.kind === now?.kind;
  const alike = new Set(model.features.flatMap((was) => (isAlike(was, columns.get(was.name)) ? was.name : [])));
  const { all, narrow } = sampledInputs(model);
  const judged = samplesOf(model).flatMap((sample) => {
    const current = [all, narrow].some((names) => String(names) === String(sample.names));
    const share = current && sample.names.every((name) => alike.has(name)) ? shareBySample(sample, data) : undefined;
    return share === undefined ? [] : { sample, share };
  });
  // The widest sample comes first. A column that was rewritten makes old rows look new to it, and another finds them.
  const most = Math.max(...judged.map(({ share }) => share));
  const best = judged.find(({ share }) => share >= most - SHARE_NOISE);
  if (!best) return new Int32Array();
  const rows = Int32Array.from({ length: data.rows }, (_, row) => row);
  if (best.share === 0) return shareByDigests(model, data) ? new Int32Array() : rows;
  const { names, chance, below, digests } = best.sample;
  if (chance > MOST_CHANCE) return new Int32Array();
  const [hashes, known] = [hashRows(data, names), new Set(digests)];
  const sampled = rows.filter((row) => digestOf(hashes[row]) < below);
  const isNew = (row: number): boolean => !known.has(digestOf(hashes[row]));
  const [first, last] = below < DIGEST_RANGE ? addedRun(sampled, isNew) : [0, -1];
  return rows.filter((row) => (digestOf(hashes[row]) < below && isNew(row)) || (row >= first && row <= last));
}
