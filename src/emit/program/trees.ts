// Lowering one tree to routines of nested ifs.

import type { Feature, Leaf, Side, Split, Tree } from "../../model/model.ts";
import { EVERYWHERE, narrow, type Region } from "../../model/region.ts";
import { isSum } from "../../model/sums.ts";
import { treeDepth } from "../../model/tree.ts";
import { cutTree } from "./cut.ts";
import type { Condition, Language, Routine, Signature, Statement, TreeRoutines, WholeTerm } from "./program.ts";
import { orientComparison, orientMembership } from "./route-missing.ts";
import { lowerLinear, lowerSum } from "./sums.ts";

export interface Lowering {
  readonly language: Language;
  readonly signature: Signature;
  readonly features: readonly Feature[];
}

/** What a tree's routines return, and the statements at each leaf. */
export interface Leaves {
  readonly returns: Routine["returns"];
  statements(leaf: Leaf): Statement[];
}

type Draft<Finished> = { -readonly [Field in keyof Finished]: Finished[Field] };

/** A condition on the way to a node, and whether it `passed`. */
interface Ancestor {
  readonly condition: Draft<Condition>;
  readonly passed: boolean;
  readonly above: Ancestor | undefined;
}

function conditionAt(
  { signature, features }: Lowering,
  { test }: Split,
  region: Region,
  path: Ancestor | undefined,
): { condition: Condition; side: Side } {
  const { feature } = test;
  let use: Condition["use"] = "only";
  let present = false;
  for (let ancestor = path; ancestor; ancestor = ancestor.above) {
    if (ancestor.condition.feature !== feature) continue;
    if (ancestor.condition.use === "only") ancestor.condition.use = "first";
    use = "later";
    present ||= ancestor.passed;
  }
  if (test.kind === "number") {
    const { side, question } = orientComparison(test, signature.inputs[feature]);
    const { kind, operator, threshold, excluded } = question;
    return { side, condition: { kind, feature, use, operator, threshold, excluded, present } };
  }
  const { side, question } = orientMembership(test, features[feature], region.get(feature));
  return { side, condition: { feature, use, ...question } };
}

export function lowerTree(lowering: Lowering, tree: Tree, leaves: Leaves): TreeRoutines {
  const { language, features } = lowering;
  const { nodes } = tree;
  const starts = cutTree(tree, language.limits);
  const pending: { start: number; region: Region; routine: Routine & { body: Statement[]; reads: Set<number> } }[] = [];
  const routineAt = (start: number, region: Region): Routine => {
    const node = nodes[start];
    const entry = node.kind === "split" ? node.test : undefined;
    const routine = { returns: leaves.returns, body: [], reads: new Set<number>(), entry };
    pending.push({ start, region, routine });
    return routine;
  };
  const narrowed = (region: Region, { test }: Split, side: Side): Region =>
    test.kind === "category" && language.narrowsCategories ? (narrow(region, features, test, side) as Region) : region;

  const root = routineAt(0, EVERYWHERE);
  for (const { start, region: whole, routine } of pending) {
    // It calls itself only as deep as one routine nests.
    const fill = (
      body: Statement[],
      from: number,
      within: Region,
      above: Ancestor | undefined,
      outer: readonly string[],
    ): void => {
      const declared = [...outer];
      const quantise = (terms: readonly WholeTerm[]): void => {
        for (const { column } of terms.filter((term) => !declared.includes(term.column.key))) {
          declared.push(column.key);
          routine.reads.add(column.feature);
          body.push({ kind: "quantise", column });
        }
      };
      for (let index = from, region = within, path = above; ; ) {
        const node = nodes[index];
        if (node.kind === "leaf" && node.linear) {
          const value = lowerLinear(features, node.linear);
          quantise(value.terms);
          return void body.push({ kind: "return", value });
        }
        if (node.kind === "leaf") return void body.push(...leaves.statements(node));
        if (index !== start && starts.has(index)) {
          return void body.push({ kind: "return", value: { kind: "call", routine: routineAt(index, region) } });
        }
        const inner: Statement[] = [];
        if (node.test.kind === "number" && isSum(features[node.test.feature])) {
          const condition = lowerSum(features, node.test);
          quantise(condition.terms);
          body.push({ kind: "if", condition, body: inner });
          fill(inner, node.left, region, path, declared);
          index = node.right;
          continue;
        }
        const { condition, side } = conditionAt(lowering, node, region, path);
        const other = side === "left" ? "right" : "left";
        routine.reads.add(condition.feature);
        body.push({ kind: "if", condition, body: inner });
        fill(inner, node[side], narrowed(region, node, side), { condition, passed: true, above: path }, declared);
        index = node[other];
        region = narrowed(region, node, other);
        path = { condition, passed: false, above: path };
      }
    };
    fill(routine.body, start, whole, undefined, []);
  }
  const parts = pending.slice(1).sort((a, b) => a.start - b.start);
  return { root, parts: parts.map(({ routine }) => routine), depth: treeDepth(tree) };
}
