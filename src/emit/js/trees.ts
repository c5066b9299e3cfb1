// A tree as functions of nested ifs, in any dialect.

import type { Leaf, Side, Split, Tree } from "../../model/model.ts";
import { EVERYWHERE, narrow, type Region } from "../../model/region.ts";
import { cutTree, type FunctionLimits } from "../passes/cut.ts";
import { fingerprint } from "../passes/identifiers.ts";
import { categoryCondition, numberCondition, reading } from "./conditions.ts";
import type { Routine, Scope } from "./scope.ts";

/** V8 stops optimising a function at about 2,000 splits and is fastest well below; MuJS refuses 48 levels. */
const LIMITS: FunctionLimits = { splits: 250, depth: 32 };

/** With more columns than this, reading them all before the first test starts to cost time. */
const MOST_READ_AHEAD = 8;

/** What a tree's functions return: its type, and a leaf's code. */
export interface Leaves {
  readonly returns: string;
  code(leaf: Leaf): string;
}

/** A function to write: its first node, and the categories that reach it. */
interface Part {
  readonly name: string;
  readonly index: number;
  readonly region: Region;
}

/** What is known on the way to a node, within one function. */
interface Path {
  readonly index: number;
  /** It narrows categories only. */
  readonly region: Region;
  /** The features that are in variables. */
  readonly read: readonly number[];
  /** The features that have passed a test, and so are not null. */
  readonly present: readonly number[];
}

/** A split as code. `declaration` goes before the condition. */
interface Fork {
  readonly declaration: string;
  readonly condition: string;
  readonly passed: Path;
  readonly failed: Path;
}

/** One function in the writing. */
interface Sheet {
  readonly scope: Scope;
  readonly nodes: Tree["nodes"];
  readonly leaves: Leaves;
  /** The code so far. Joined once, it takes far less memory than a string that is added to. */
  readonly pieces: string[];
  /** The variables that expressions have assigned to. */
  readonly assigned: Set<string>;
  isCall(index: number): boolean;
  call(path: Path): string;
}

/** The feature of each test in this function from `index` down. */
function testedFrom({ nodes, isCall }: Sheet, index: number): number[] {
  const features: number[] = [];
  const waiting = [index];
  for (const next of waiting) {
    const node = nodes[next];
    if (node.kind === "leaf" || isCall(next)) continue;
    features.push(node.test.feature);
    waiting.push(node.left, node.right);
  }
  return features;
}

/** A module leaves repeated reads to the compiler. Small engines only interpret, so ES5 reads once, when needed. */
function forkAt(sheet: Sheet, path: Path): Fork {
  const { scope } = sheet;
  const { dialect, model } = scope;
  const node = sheet.nodes[path.index] as Split;
  const { test } = node;
  const { feature } = test;
  const mayBeNull = dialect !== "module" && !path.present.includes(feature);
  const { side, repeats, code } =
    test.kind === "number" ? numberCondition(scope, test, mayBeNull) : categoryCondition(scope, test, path.region);

  const variable = scope.variables[feature];
  let { read } = path;
  let first = variable;
  let declaration = "";
  if (!read.includes(feature)) {
    const value = reading(scope, feature);
    if (dialect === "module") first = `(${value})`;
    else if (!repeats && testedFrom(sheet, path.index).lastIndexOf(feature) === 0) first = value;
    else {
      read = [...read, feature];
      if (dialect === "es5") declaration = `var ${variable} = ${value};`;
      else first = `(${variable} = ${value})`;
      sheet.assigned.add(variable);
    }
  }
  const pathTo = (to: Side): Path => ({
    index: node[to],
    region: test.kind === "number" ? path.region : (narrow(path.region, model.features, test, to) as Region),
    read,
    present: to === side && mayBeNull ? [...path.present, feature] : path.present,
  });
  const failed = pathTo(side === "left" ? "right" : "left");
  return { declaration, condition: code(first, variable), passed: pathTo(side), failed };
}

/** It recurses no deeper than `LIMITS` allows. The fewest bytes take one expression; otherwise it writes statements. */
function writeNode(sheet: Sheet, path: Path, indent: string): void {
  const { pieces } = sheet;
  const small = sheet.scope.dialect === "es5-size";
  const node = sheet.nodes[path.index];
  if (node.kind === "leaf" || sheet.isCall(path.index)) {
    const answer = node.kind === "leaf" ? sheet.leaves.code(node) : sheet.call(path);
    pieces.push(small ? answer : `${indent}return ${answer};\n`);
    return;
  }
  const { declaration, condition, passed, failed } = forkAt(sheet, path);
  if (declaration) pieces.push(`${indent}${declaration}\n`);
  pieces.push(small ? `${condition}?` : `${indent}if (${condition}) {\n`);
  writeNode(sheet, passed, `${indent}  `);
  pieces.push(small ? ":" : `${indent}}\n`);
  writeNode(sheet, failed, indent);
}

/** The features that a module's function reads before its first test, ascending. */
function readAhead(sheet: Sheet, index: number): number[] {
  const { ensemble, features } = sheet.scope.model;
  const all = !ensemble && features.length <= MOST_READ_AHEAD;
  return [...new Set(testedFrom(sheet, index))]
    .filter((feature) => all || features[feature].kind === "category")
    .sort((a, b) => a - b);
}

function writeBody(sheet: Sheet, { index, region }: Part): string {
  const { scope, assigned, pieces } = sheet;
  const read = scope.dialect === "module" ? readAhead(sheet, index) : [];
  for (const feature of read) pieces.push(`  const ${scope.variables[feature]} = ${reading(scope, feature)};\n`);
  writeNode(sheet, { index, region, read, present: [] }, "  ");
  if (scope.dialect !== "es5-size") return pieces.join("");
  return `${assigned.size > 0 ? `var ${[...assigned].join()};` : ""}return ${pieces.join("")}`;
}

/**
 * The function `name` that answers for `tree`. What does not fit it goes to the scope, in functions named after
 * `stem` and their first test, so that no name changes with the rest of the tree.
 */
export function writeTree(scope: Scope, tree: Tree, leaves: Leaves, name: string, stem = name): Routine {
  const starts = cutTree(tree, LIMITS);
  const parts: Part[] = [{ name, index: 0, region: EVERYWHERE }];
  const call = ({ index, region }: Path): string => {
    const { test } = tree.nodes[index] as Split;
    const key = `${scope.model.features[test.feature].name} ${test.kind === "number" ? test.threshold : ""}`;
    const part = { name: scope.name(`${stem}_${fingerprint(key)}`), index, region };
    parts.push(part);
    return `${part.name}(${scope.parameter.name})`;
  };
  const routines: Routine[] = [];
  for (const part of parts) {
    const isCall = (index: number): boolean => index !== part.index && starts.has(index);
    const body = writeBody({ scope, nodes: tree.nodes, leaves, pieces: [], assigned: new Set(), isCall, call }, part);
    // A lone leaf reads nothing, and a leading underscore is how TypeScript is told so.
    const unused = tree.nodes.length === 1 && scope.dialect === "module";
    const parameter = unused ? { ...scope.parameter, name: "_input" } : scope.parameter;
    routines.push({ name: part.name, parameter, returns: leaves.returns, body });
  }
  for (const routine of routines.slice(1)) scope.internals.push(routine);
  return routines[0];
}
