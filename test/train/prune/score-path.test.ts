import { expect, test } from "vitest";
import { leafIndex } from "../../../src/model/evaluate.ts";
import { growPacked } from "../../../src/train/cart/builder.ts";
import { allRows, partitionRows } from "../../../src/train/columns/training-data.ts";
import {
  computeEffectiveAlphas,
  countLeavesAt,
  lowerRedundantAlphas,
  pruneAtAlpha,
  pruneRedundantSplits,
} from "../../../src/train/prune/cost-complexity.ts";
import { scorePruningPath } from "../../../src/train/prune/score-path.ts";
import { findLeaves } from "../../../src/train/tree/find-leaves.ts";
import { pack } from "../../../src/train/tree/packed.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { fullStatistics, unpack } from "../../../src/train/tree/unpack.ts";
import { scoreRows } from "../../../src/train/validation/scoring.ts";
import { drawData, ROWS } from "../cart/draw-data.ts";

test.each([
  [0, "r2"],
  [2, "f1"],
  [3, "accuracy"],
])("with %i classes, one pass scores %s at every alpha as the pruned trees do", (classes, metric) => {
  const { columns, data } = drawData(1, classes);
  const [train, validation] = partitionRows(allRows(ROWS), (row) => row % 3 > 0);
  const packed = growPacked(data, train, textbookParams(classes));
  const tree = unpack(packed, fullStatistics());
  const rowValues = (row) => columns.map(({ values }) => values[row]);
  expect(pack(tree)).toEqual(packed);
  expect([...findLeaves(packed, data, validation)]).toEqual(
    [...validation].map((row) => leafIndex(tree, rowValues(row))),
  );
  const alphas = [1, 0.01, 0.003, 0.002, 0.0003, 0.00001, 0];
  const results = scorePruningPath(packed, data, validation, alphas, { metric });
  const lowered = lowerRedundantAlphas(packed, computeEffectiveAlphas(packed));
  alphas.forEach((alpha, at) => {
    const pruned = pruneAtAlpha(tree, alpha);
    const model = { features: columns, labels: [...Array(classes).keys()], trees: [pruned] };
    expect(results[at].score).toBe(scoreRows(model, data, validation, { metric }));
    expect(countLeavesAt(lowered, alpha)).toBe((pruneRedundantSplits(pruned).nodes.length + 1) / 2);
    const predicted = [...validation].map((row) => pruned.nodes[leafIndex(pruned, rowValues(row))].value);
    expect(results[at].predicted).toEqual(
      model.labels.map((label) => predicted.filter((each) => each === label).length),
    );
  });
});
