// Compares an imported model with what its own library answered. The tests and the benchmark share it.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Every case that `record` wrote in `folder`, with the saved model's `files` as bytes by name. */
export function recordedCases(folder) {
  return readdirSync(folder).flatMap((bundle) =>
    JSON.parse(gunzipSync(readFileSync(join(folder, bundle)))).map((recorded) => ({
      ...recorded,
      name: `${basename(bundle, ".json.gz")}/${recorded.file}`,
      files: Object.fromEntries(
        Object.entries(recorded.files).map(([name, text]) => [name, Buffer.from(text, "latin1")]),
      ),
    })),
  );
}

export function encodeRow(model, cells) {
  return cells.map((cell, at) => {
    const feature = model.features[at];
    if (cell === null) return Number.NaN;
    return feature.kind === "category" ? feature.categories.indexOf(String(cell)) : cell;
  });
}

/** Where the model and the library differ, as sentences. `evaluator` is the module src/model/evaluate. */
export function differences(model, recorded, { predictRow, predictProbabilities, leafIndex }) {
  const { ensemble, trees } = model;
  const tolerance = ensemble?.arithmetic === "f32" ? 5e-7 : 1e-14;
  const close = (ours, theirs) => Math.abs(ours - theirs) <= tolerance * Math.max(1, Math.abs(theirs));
  const unlinked = { ...model, labels: [], ensemble: { ...ensemble, link: "identity", multiplier: 1, divisor: 1 } };
  // Each library numbers its leaves in its own way, so rows that share a leaf here must share one there.
  const partners = trees.map(() => new Map());
  const found = [];
  recorded.rows.forEach((cells, at) => {
    const row = encodeRow(model, cells);
    const expect = (what, ours, theirs, agree = (a, b) => a === b) => {
      if (ours.length === theirs.length && ours.every((each, place) => agree(each, theirs[place]))) return;
      found.push(`${JSON.stringify(cells)}: ${what} ${ours}, not ${theirs}`);
    };
    const answer = predictRow(model, row);
    if (model.task === "regression") expect("value", [answer], recorded.answers[at], close);
    else expect("label", [model.labels[answer]], recorded.answers[at]);
    if (recorded.probabilities) expect("shares", predictProbabilities(model, row), recorded.probabilities[at], close);
    if (recorded.totals) expect("totals", predictProbabilities(unlinked, row), recorded.totals[at]);
    if (!recorded.leaves) return;
    const theirs = trees.map(
      (_, tree) => recorded.leaves[at][Math.floor((tree * recorded.leaves[at].length) / trees.length)],
    );
    const ours = trees.map((tree, place) => {
      const leaf = leafIndex(tree, row);
      if (!partners[place].has(leaf)) partners[place].set(leaf, theirs[place]);
      return partners[place].get(leaf);
    });
    expect("leaves", ours, theirs);
  });
  return found;
}
