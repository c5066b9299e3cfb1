// Folds a pipeline's steps into the trees that follow them, so that they test the table's own columns.

import { quote } from "../../error.ts";
import { floatReading } from "../../maths.ts";
import { goesLeft } from "../../model/evaluate.ts";
import { type Leaf, type Side, type Test, type Tree, UNSEEN } from "../../model/model.ts";
import { buildTree, type PendingSplit } from "../../model/tree.ts";
import { spellsBooleans } from "../../spelling.ts";
import { type Interval, routeIntervals } from "../intervals.ts";
import { checkLengths, codeNames, damaged, type SourceColumn, unsupported } from "../source.ts";
import type { Fitted } from "./estimators.ts";
import type { Cell, Pipeline, Step } from "./saved.ts";
import {
  categoryCell,
  intervalsOf,
  MISSING,
  monotonicIntervals,
  numberCell,
  numberNamed,
  UNSEEN_CELL,
  valueAfter,
} from "./steps.ts";

type Feature = Pipeline["features"][number];

/** A test of an input. With `swapped`, its left child is the old test's right. */
interface Folded {
  readonly test: Test;
  readonly swapped: boolean;
}

const opposite = (side: Side): Side => (side === "left" ? "right" : "left");
const isEncoder = ({ kind }: Step): boolean => kind === "encode";
const keepsCell = ({ kind }: Step): boolean => kind === "round" || kind === "replace";

function sideOf(test: Test, value: number): Side {
  // Both libraries that take codes as numbers drop the fraction, and know no negative code.
  const reading = test.kind === "number" ? value : value < 0 ? UNSEEN : Math.trunc(value);
  return goesLeft(test, reading) ? "left" : "right";
}

/** The table's columns, and each feature with all its steps, those inside the estimator included. */
function resolved({ inputs, features }: Pipeline, fitted: Fitted): [SourceColumn[], Feature[]] {
  const columns = inputs.map(({ categories }): SourceColumn => ({ categories: categories ?? undefined }));
  const whole = features.map(({ input, steps }, at): Feature => {
    if (input >= inputs.length) throw damaged("a step reads a column that is not there");
    const own = fitted.columns?.[at];
    const coding: Step[] = [];
    if (own?.categories !== undefined && !steps.some(isEncoder)) {
      if (!steps.every(keepsCell)) throw unsupported("category codes that a scaler has changed");
      const categories = typeof own.categories === "number" ? (inputs[input].levels ?? own.categories) : own.categories;
      columns[input] = { categories, otherSpellings: own.otherSpellings };
      if (typeof categories !== "number") {
        const values = new Map(categories.map((text, code) => [text, code]));
        coding.push({ kind: "encode", values, missing: Number.NaN, other: fitted.unseenCode ?? Number.NaN });
      }
    }
    return { input, steps: [...steps, ...coding, ...(fitted.steps ?? [])] };
  });
  return [columns, whole];
}

/**
 * The numbers that all of a column's `features` take for missing as soon as they are read. As missing-value codes they
 * cost nothing, where a test that sets one apart needs copies of its subtrees.
 */
function missingCodesOf(features: readonly Feature[]): number[] {
  const named = features.flatMap(({ steps }) => {
    const changed = steps.findIndex((step) => !keepsCell(step));
    return steps.slice(0, changed < 0 ? undefined : changed + 1).map(numberNamed);
  });
  // The float nearest -99.9 is also what a table means by -99.9.
  const readings = named.filter(Number.isFinite).flatMap((code) => [code, floatReading(Math.fround(code))]);
  return [...new Set(readings)].filter((code) =>
    features.every(({ steps }) => Object.is(valueAfter(steps, numberCell(code)), valueAfter(steps, MISSING))),
  );
}

function categoryFolder({ input, steps }: Feature, categories: readonly string[] | number): (test: Test) => Folded {
  const texts = typeof categories === "number" ? codeNames(categories) : categories;
  const values = texts.map((text) => valueAfter(steps, categoryCell(text)));
  return (test) => {
    const sides = values.map((value) => sideOf(test, value));
    // A one-hot column's split sends all but one category left, and reads better as a test for that one.
    const swapped = test.kind === "number" && 2 * sides.filter((side) => side === "left").length > sides.length;
    const turned = (side: Side): Side => (swapped ? opposite(side) : side);
    const sideFor = (cell: Cell): Side => turned(sideOf(test, valueAfter(steps, cell)));
    const categories = sides.flatMap((side, code) => (turned(side) === "left" ? code : []));
    const [missing, unseen] = [MISSING, UNSEEN_CELL].map(sideFor);
    return { test: { kind: "category", feature: input, categories, missing, unseen }, swapped };
  };
}

/** A test that needs more than one comparison is added to `several`. */
function numberFolder(
  { input, steps }: Feature,
  codes: readonly number[],
  several: Map<Test, readonly Interval[]>,
): (test: Test) => Folded {
  const changed = steps.findIndex((step) => !keepsCell(step));
  const isCode = (step: Step, at: number): boolean =>
    (changed < 0 || at <= changed) && codes.some((code) => Math.fround(code) === Math.fround(numberNamed(step)));
  // A code is read as missing, so its step meets no number that it would act on.
  const forNumbers = steps.map((step, at) => (isCode(step, at) ? { ...step, cell: MISSING } : step));
  const ends = monotonicIntervals(forNumbers);
  return (old) => {
    const intervals = intervalsOf(ends, (x) => sideOf(old, valueAfter(forNumbers, numberCell(x))));
    const swapped = intervals[0].side === "right";
    const turned = (side: Side): Side => (swapped ? opposite(side) : side);
    const missing = turned(sideOf(old, valueAfter(steps, MISSING)));
    const test: Test = { kind: "number", feature: input, threshold: intervals[0].end, missing };
    if (intervals.length > 2) {
      several.set(
        test,
        intervals.map(({ end, side }) => ({ end, side: turned(side) })),
      );
    }
    return { test, swapped };
  };
}

/** Trees of one ensemble share many of their thresholds. */
function cached(fold: (test: Test) => Folded): (test: Test) => Folded {
  const known = { left: new Map<number, Folded>(), right: new Map<number, Folded>() };
  return (test) => {
    if (test.kind === "category") return fold(test);
    const folded = known[test.missing].get(test.threshold) ?? fold(test);
    known[test.missing].set(test.threshold, folded);
    return folded;
  };
}

export function foldPipeline(
  pipeline: Pipeline,
  fitted: Fitted,
  names: readonly string[] | null,
): { columns: SourceColumn[]; trees: readonly Tree[] } {
  if (fitted.columns) checkLengths(fitted.columns.length, { features: pipeline.features });
  const [columns, features] = resolved(pipeline, fitted);
  const byInput = columns.map((): Feature[] => []);
  for (const feature of features) byInput[feature.input].push(feature);
  const codes = columns.map(({ categories }, input) => (categories ? [] : missingCodesOf(byInput[input])));
  const several = new Map<Test, readonly Interval[]>();

  const folderOf = (feature: Feature | undefined): ((test: Test) => Folded) => {
    if (!feature) throw damaged("a split reads a feature that the model does not list");
    const { input, steps } = feature;
    const { categories } = columns[input];
    if (categories === undefined) return numberFolder(feature, codes[input], several);
    const asNumber = !steps.some((step) => isEncoder(step) || step.kind === "indicate");
    if (asNumber && typeof categories !== "number" && !spellsBooleans(categories)) {
      throw unsupported(
        `a pipeline that uses ${quote(names?.[input] ?? `c${input + 1}`)} as categories and as numbers`,
      );
    }
    return categoryFolder(feature, categories);
  };
  const folders: ((test: Test) => Folded)[] = [];
  const trees = fitted.trees.map(({ nodes, output }) => {
    const expand = (index: number): Leaf | PendingSplit<number> => {
      const node = nodes[index];
      if (node.kind === "leaf") return node;
      const { feature } = node.test;
      folders[feature] ??= cached(folderOf(features[feature]));
      const { test, swapped } = folders[feature](node.test);
      return swapped ? { ...node, test, left: node.right, right: node.left } : { ...node, test };
    };
    return buildTree(0, expand, output);
  });
  return {
    columns: columns.map((column, input) => ({ ...column, missingCodes: codes[input].map(String) })),
    trees: routeIntervals(trees, several, {
      cause: "a number that the pipeline takes for missing",
      remedy: "Fit it on dense columns (sparse_threshold=0) that hold NaN for a missing value.",
    }),
  };
}
