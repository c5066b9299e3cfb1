// A tree as functions of nested ifs, in any dialect.

import type { Leaf, Node, Split, Tree } from "../../model/model.ts";
import { EVERYWHERE, narrow, type Region } from "../../model/region.ts";
import { cutTree, type FunctionLimits } from "../passes/cut.ts";
import { fingerprint } from "../passes/identifiers.ts";
import { categoryCondition, numberCondition, readings, readsAhead } from "./conditions.ts";
import { bodyOf, type Routine, type Scope } from "./scope.ts";

/** V8 stops optimising a function at about 2,000 splits and is fastest well below; MuJS refuses 48 levels. */
const LIMITS: FunctionLimits = { splits: 250, depth: 32 };

/** What a tree's functions do at a leaf. */
export interface Leaves {
  /** Their type. With `void`, `code` gives expressions to run; otherwise one, to return. */
  readonly returns: string;
  code(leaf: Leaf): readonly string[];
}

/** A function to write: its first node, and the categories that reach it. */
interface Part {
  readonly name: string;
  readonly index: number;
  readonly region: Region;
}

/** The features that the function starting at `start` reads into variables, ascending. */
function featuresAhead(scope: Scope, nodes: readonly Node[], start: number, starts: Set<number>): number[] {
  const tests = new Map<number, number>();
  const waiting = [start];
  for (const index of waiting) {
    const node = nodes[index];
    if (node.kind === "leaf" || (index !== start && starts.has(index))) continue;
    tests.set(node.test.feature, (tests.get(node.test.feature) ?? 0) + 1);
    waiting.push(node.left, node.right);
  }
  return [...tests]
    .flatMap(([feature, count]) => (readsAhead(scope, feature, count) ? feature : []))
    .sort((a, b) => a - b);
}

/** One function's body. It recurses no deeper than `LIMITS` allows, and `call` names the functions below it. */
function writeBody(
  scope: Scope,
  { nodes }: Tree,
  leaves: Leaves,
  starts: Set<number>,
  part: Part,
  call: (index: number, region: Region) => string,
): string {
  const ahead = new Set(featuresAhead(scope, nodes, part.index, starts));
  const isCall = (index: number): boolean => index !== part.index && starts.has(index);

  const fork = (node: Split, region: Region): [string, number, Region, number, Region] => {
    const { test } = node;
    const { code, side } =
      test.kind === "number"
        ? numberCondition(scope, test, ahead.has(test.feature))
        : categoryCondition(scope, test, region);
    const other = side === "left" ? "right" : "left";
    if (test.kind === "number") return [code, node[side], region, node[other], region];
    const { features } = scope.model;
    const [passed, failed] = [side, other].map((each) => narrow(region, features, test, each as typeof side) as Region);
    return [code, node[side], passed, node[other], failed];
  };

  const expression = (index: number, region: Region): string => {
    const node = nodes[index];
    if (isCall(index)) return call(index, region);
    if (node.kind === "leaf") {
      const steps = leaves.code(node);
      return steps.length > 1 ? `(${steps.join()})` : (steps[0] ?? "0");
    }
    const [code, yes, passed, no, failed] = fork(node, region);
    return `${code}?${expression(yes, passed)}:${expression(no, failed)}`;
  };

  const statements = (index: number, region: Region, indent: string): string => {
    const node = nodes[index];
    if (isCall(index)) return `${indent}return ${call(index, region)};\n`;
    if (node.kind === "leaf") {
      const steps = leaves.code(node);
      if (leaves.returns !== "void") return `${indent}return ${steps[0]};\n`;
      return steps.map((step) => `${indent}${step};\n`).join("") + (indent === "  " ? "" : `${indent}return;\n`);
    }
    const [code, yes, passed, no, failed] = fork(node, region);
    return `${indent}if (${code}) {\n${statements(yes, passed, `${indent}  `)}${indent}}\n${statements(no, failed, indent)}`;
  };

  const opening = bodyOf(readings(scope, [...ahead]));
  if (scope.dialect !== "es5-size") return opening + statements(part.index, part.region, "  ");
  return `${opening}${leaves.returns === "void" ? "" : "return "}${expression(part.index, part.region)};`;
}

/**
 * The function `name` that answers for `tree`. What does not fit it goes to the scope, in functions named after
 * `stem` and their first test, so that no name changes with the rest of the tree.
 */
export function writeTree(scope: Scope, tree: Tree, leaves: Leaves, name: string, stem = name): Routine {
  const starts = cutTree(tree, LIMITS);
  const parts: Part[] = [{ name, index: 0, region: EVERYWHERE }];
  const call = (index: number, region: Region): string => {
    const { test } = tree.nodes[index] as Split;
    const key = `${scope.model.features[test.feature].name} ${test.kind === "number" ? test.threshold : ""}`;
    const part = { name: scope.name(`${stem}_${fingerprint(key)}`), index, region };
    parts.push(part);
    return `${part.name}(${scope.parameter.name})`;
  };
  const routines: Routine[] = [];
  for (const part of parts) {
    const body = writeBody(scope, tree, leaves, starts, part, call);
    // A lone leaf reads nothing, and a leading underscore is how TypeScript is told so.
    const unused = tree.nodes.length === 1 && scope.dialect === "module";
    const parameter = unused ? { ...scope.parameter, name: "_input" } : scope.parameter;
    routines.push({ name: part.name, parameter, returns: leaves.returns, body });
  }
  for (const routine of routines.slice(1)) scope.internals.push(routine);
  return routines[0];
}
