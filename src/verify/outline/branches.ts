// The trees that a C or JavaScript file spells as `if` statements or as conditional expressions.

import type { Model } from "../../model/model.ts";
import { conjuncts, inputIn, type Names, readCondition, type Scope } from "./conditions.ts";
import { comparedValues, isSplit, type Outline, type OutlineLeaf, type OutlineSplit } from "./outline.ts";
import { type Columns, columnsIn, readLinear, readSum } from "./sums.ts";
import type { Constant, Tokens } from "./tokens.ts";

/** Far deeper than a generated function nests. */
const MOST_NESTED = 500;

/** A leaf that may hand over to another function. */
interface Exit extends OutlineLeaf {
  readonly callee?: string;
}

/** One function in the reading. */
interface Routine extends Scope {
  readonly model: Model;
  readonly splits: OutlineSplit[];
  columns: Columns;
}

function leafNumbers({ tokens, model, names, lists }: Routine, from: number, to: number): number[] | undefined {
  const { list } = tokens;
  const classes = model.labels.length;
  const value = names.constants.get(list[from]) ?? Number(tokens.constant(from, to));
  if (model.ensemble?.combine !== "shares") return Number.isNaN(value) ? undefined : [value];
  // A leaf's shares are a row of one list, or else are added one by one.
  if (!Number.isNaN(value))
    return lists
      .get("shares")
      ?.slice(value, value + classes)
      .map(Number);
  const shares = Array<number>(classes).fill(0);
  for (let at = from; at < to; at++) {
    if (list[at] === "+=") shares[Number(list[at - 2])] = Number(tokens.constant(at + 1, tokens.find([";"], at, to)));
  }
  return shares;
}

function exit(routine: Routine, from: number, to: number): Exit | OutlineSplit {
  const linear = readLinear(routine, routine.columns, from, to);
  if (linear && isSplit(linear)) routine.splits.push(linear);
  if (linear) return linear;
  const { list } = routine.tokens;
  // A script may hand the next function to a trampoline, or return it to one.
  const handed = list[from + 3] === "," && list[from + 4] === routine.parameter && list[from + 5] === ")";
  if (list[from + 1] === "(") return { callee: list[handed ? from + 2 : from] };
  const callee = to === from + 1 ? list[from] : undefined;
  return routine.model.ensemble ? { callee, numbers: leafNumbers(routine, from, to) } : { callee };
}

/** Code between two places, which is a run of branches and then what happens when none is taken. */
function readRun(routine: Routine, start: number, end: number, depth: number): Outline {
  const { tokens } = routine;
  const { list, ends } = tokens;
  const branches: { from: number; to: number; body: Outline }[] = [];
  const branch = (from: number, to: number, bodyFrom: number, bodyTo: number): void => {
    branches.push({ from, to, body: depth < MOST_NESTED ? readRun(routine, bodyFrom, bodyTo, depth + 1) : {} });
  };
  let [at, to] = [start, end];
  let returned = false;
  while (at < to) {
    const stop = list[at] === "if" ? at : tokens.find([";", "?"], at, to);
    if (list[at] === "if") {
      const body = ends[at + 1] + 1;
      const last = list[body] === "{" ? ends[body] : tokens.find([";"], body, to);
      branch(at + 2, body - 1, body, last + 1);
      at = last + 1;
    } else if (list[at] === "{") [at, to] = [at + 1, ends[at]];
    else if (list[at] === "else" || list[at] === "return") returned = list[at++] === "return";
    else if (/^(const|var|let)$/.test(list[at]) || list[at + 1] === "void") at = tokens.find([";"], at, to) + 1;
    else if (stop < to && list[stop] === "?") {
      let colon = stop;
      for (let open = 1; open > 0 && colon < to; open += list[colon] === "?" ? 1 : -1) {
        colon = tokens.find(["?", ":"], colon + 1, to);
      }
      branch(at, stop, stop + 1, colon);
      at = colon + 1;
    } else if (!returned && list[tokens.find(["if"], at, to)] === "if") at = tokens.find(["if"], at, to);
    else break;
  }
  const last = exit(routine, at, returned ? tokens.find([";"], at, to) : to);
  return branches.reduceRight((rest: Outline, { from, to, body }) => {
    return conjuncts(routine, from, to).reduceRight((holds: Outline, span) => {
      const { test, negated } = readSum(routine, routine.columns, ...span) ?? readCondition(routine, ...span);
      const split = negated ? { test, left: rest, right: holds } : { test, left: holds, right: rest };
      routine.splits.push(split);
      return split;
    }, body);
  }, last);
}

/** The constants that are declared as lists or sets. The longest list of numbers is also under `shares`. */
function listsIn(tokens: Tokens): Map<string, Constant[]> {
  const { list } = tokens;
  const lists = new Map<string, Constant[]>();
  let longest: Constant[] = [];
  for (let at = 0; at < list.length; at++) {
    if (list[at] !== "const" && list[at] !== "var") continue;
    const from = tokens.find(["=", ";", ","], at) + 1;
    const bracket = list.slice(from, from + 4).indexOf("[");
    if (list[from - 1] !== "=" || (bracket !== 0 && list[from + bracket - 1] !== "(")) continue;
    const items = tokens.items(from, tokens.find([";"], from));
    lists.set(list[at + 1], items);
    if (items.length > longest.length && items.every((item) => typeof item === "number")) longest = items;
  }
  return new Map([["shares", longest], ...lists]);
}

/** Each function that tests an input, with those that it hands over to, in the file's order. */
export function readBranches(tokens: Tokens, model: Model, names: Names): Outline[] {
  const { list, ends } = tokens;
  const lists = listsIn(tokens);
  const inputs = comparedValues(model);
  const trees = new Map<string, Outline>();
  const splits: OutlineSplit[][] = [];
  for (let at = 0; at < list.length; at++) {
    if (list[at + 1] !== "(" || !/^(?!(if|for|while|switch|function)$)[\w$]+$/.test(list[at])) continue;
    const close = ends[at + 1];
    const open = list[at - 1] === "function" ? tokens.find(["{"], close + 1) : close + 1;
    if (list[open] !== "{") continue;
    const parameter = list[tokens.find([",", ":"], at + 2) - 1];
    const routine: Routine = {
      tokens,
      model,
      inputs,
      names,
      lists,
      parameter,
      variables: new Map(),
      splits: [],
      columns: new Map(),
    };
    for (let place = open; place < ends[open]; place++) {
      const input = list[place] === "=" ? inputIn(routine, place, tokens.find([";"], place)) : undefined;
      if (input !== undefined) routine.variables.set(list[place - 1], input);
    }
    for (const [name, feature] of names.computedIn?.(parameter) ?? []) routine.variables.set(name, feature);
    routine.columns = columnsIn(routine, open, ends[open]);
    const tree = readRun(routine, open + 1, ends[open], 0);
    if (!routine.splits.some(({ test }) => test)) continue;
    trees.set(list[at], tree);
    splits.push(routine.splits);
  }
  // A function is put in place of one call at the most, and never of its own.
  const roots = new Map(trees);
  [...trees.keys()].forEach((name, index) => {
    for (const split of splits[index]) {
      for (const side of ["left", "right"] as const) {
        const { callee = name } = split[side] as Exit;
        if (callee !== name && roots.delete(callee)) split[side] = trees.get(callee) as Outline;
      }
    }
  });
  // An ensemble's trees are matched with the model's by place, so the entry points, which hold its rules, come last.
  const late = (name: string): number => Number(!!model.ensemble && /(predict(_?window)?|probabilities)$/i.test(name));
  return [...roots].sort(([a], [b]) => late(a) - late(b)).map(([, root]) => root);
}
