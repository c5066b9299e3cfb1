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
import { scorePruningPath, validateTree } from "../../../src/train/prune/score-path.ts";
import { shrinkLeaves } from "../../../src/train/prune/shrinkage.ts";
import { findLeaves } from "../../../src/train/tree/find-leaves.ts";
import { pack } from "../../../src/train/tree/packed.ts";
import { textbookParams } from "../../../src/train/tree/params.ts";
import { fullStatistics, unpack } from "../../../src/train/tree/unpack.ts";
import { scoreRows } from "../../../src/train/validation/scoring.ts";
import { drawData, ROWS } from "../cart/draw-data.ts";

test.each([
  [0, "r2", 0],
  [0, "r2", 4],
  [2, "f1", 0],
  [3, "accuracy", 0],
  [3, "accuracy", 8],
])(
  "with %i classes, one pass scores %s under shrinkage %i at every alpha as the pruned trees do",
  (classes, metric, shrinkage) => {
    const params = { ...textbookParams(classes), shrinkage };
    const { columns, data } = drawData(1, classes);
    const [train, validation] = partitionRows(allRows(ROWS), (row) => row % 3 > 0);
    const packed = growPacked(data, train, params);
    const tree = unpack(packed, fullStatistics());
    const rowValues = (row) => columns.map(({ values }) => values[row]);
    expect(pack(tree)).toEqual(packed);
    expect([...findLeaves(packed, data, validation)]).toEqual(
      [...validation].map((row) => leafIndex(tree, rowValues(row))),
    );
    const alphas = [1, 0.01, 0.003, 0.002, 0.0003, 0.00001, 0];
    const results = scorePruningPath(
      validateTree(packed, data, { train, validation }, params, [shrinkage]),
      data,
      alphas,
      { metric },
    );
    const lowered = lowerRedundantAlphas(packed, computeEffectiveAlphas(packed));
    alphas.forEach((alpha, at) => {
      const plain = pruneAtAlpha(tree, alpha);
      const pruned = shrinkLeaves(plain, params);
      expect(results[at].leaves).toBe((plain.nodes.length + 1) / 2);
      const model = { features: columns, labels: [...Array(classes).keys()], trees: [pruned] };
      expect(results[at].score).toBe(scoreRows(model, data, validation, { metric }));
      expect(countLeavesAt(lowered, alphas)[at]).toBe((pruneRedundantSplits(plain).nodes.length + 1) / 2);
      const predicted = [...validation].map((row) => pruned.nodes[leafIndex(pruned, rowValues(row))].value);
      expect(results[at].predicted).toEqual(
        model.labels.map((label) => predicted.filter((each) => each === label).length),
      );
    });
  },
);
