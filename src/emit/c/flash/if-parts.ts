// Counting the parts of nested ifs, as compilers make them: an input stays in a register between near tests of it,
// a function holds each constant and each return once, and a branch grows when its target is far.

import { linearLeaves } from "../../../model/tree.ts";
import type {
  Comparison,
  Condition,
  Expression,
  Routine,
  RuleBranch,
  Statement,
  TreeRoutines,
} from "../../program/program.ts";
import { type Scalar, TYPES } from "../../program/scalars.ts";
import type { Route } from "../../program/sums.ts";
import type { Unit } from "../unit.ts";
import { type Count, kindOf } from "./count.ts";
import { countRoutes, countStatementTerms } from "./sum-parts.ts";

/** About the bytes of a test, from which the lengths of branches are judged. */
const TEST_BYTES = { byte: 8, short: 8, long: 12, float: 22, double: 44 } as const;
const [MEMBER_BYTES, TERM_BYTES, LEAF_BYTES] = [4, 8, 3];

/** The lengths of code at which branches, or loads of constants, outgrow a form on some chip. */
const REACHES = [128, 256, 1024, 2048] as const;

/** An input is taken to stay in its register for this many tests. */
const KEPT_TESTS = 2;

interface Scope {
  readonly unit: Unit;
  readonly count: Count;
  /** Where each input is in its struct or array. */
  readonly offsets: readonly number[];
  readonly routes: Set<Route>;
  /** The features tested on the way to the statement. */
  readonly path: number[];
  /** The constants that the function has compared with, and those that it has returned. */
  readonly thresholds: Set<number>;
  readonly returned: Set<number>;
  floatBytes: number;
}

function widthOf(type: Scalar): keyof typeof TEST_BYTES {
  return type.bytes === 1 ? "byte" : kindOf(type);
}

function isNew(seen: Set<number>, value: number): boolean {
  return seen.size < seen.add(value).size;
}

function countLoad({ count, offsets, path }: Scope, feature: number, type: Scalar): void {
  const last = path.lastIndexOf(feature);
  const width = widthOf(type);
  count(`retest ${width}`, last >= 0);
  if (last >= 0 && path.length - last <= KEPT_TESTS) return;
  count(`load ${width}`);
  count("signed load", type.bytes < 4 && !!type.range?.[0]);
  // A load reaches only so far from its pointer: 32 items on Cortex-M0, and 64 bytes on AVR.
  count("far load", offsets[feature] >= 32 * Math.min(type.bytes, 4));
  count(type.bytes > 2 ? "distant long load" : "distant short load", offsets[feature] + type.bytes > 64);
  count("remote load", offsets[feature] >= 256);
}

function countThreshold({ count, thresholds, path }: Scope, comparison: Comparison, type: Scalar): void {
  const { feature, threshold, present, use } = comparison;
  if (!type.range) {
    const float = type === TYPES.f32 ? "float" : "double";
    count(`literal ${float}`, isNew(thresholds, threshold));
    count(`negative ${float}`, threshold < 0);
    count(`nan test ${float}`, !present);
    if (present || use !== "later") return;
    // To skip this test where the last one of its input has decided it, a compiler copies the few tests between them.
    const between = path.length - 1 - path.lastIndexOf(feature);
    count(`nan retest ${float}`);
    if (between > 0) count(between === 1 ? "copy one test" : between === 2 ? "copy two tests" : "copy more tests");
  } else if (threshold >= 0 && threshold < 0xff) {
    count("byte threshold", threshold > 62);
  } else if (threshold > -0xff && threshold < 2 * 0xff) {
    count(threshold < 0 ? "negative threshold" : "medium threshold");
  } else {
    count(Math.abs(threshold) > 0xffff ? "huge threshold" : "large threshold");
    count("literal whole", isNew(thresholds, threshold));
  }
}

/** Returns about how many bytes the test takes. */
function countCondition(scope: Scope, condition: Condition): number {
  const { unit, count } = scope;
  const { type } = unit.api.fields[condition.feature];
  const width = widthOf(type);
  if (condition.kind === "member") {
    const members = condition.codes.length + Number(condition.missing);
    count(type.range ? "if category" : "if float category");
    count("far category", scope.offsets[condition.feature] >= 32);
    count(`member ${kindOf(type)}`, members);
    return TEST_BYTES.byte + MEMBER_BYTES * members;
  }
  countLoad(scope, condition.feature, type);
  countThreshold(scope, condition, type);
  count(`if ${width}`, type === TYPES.i64 ? 3 : 1);
  count(`if sentinel ${kindOf(type)}`, condition.excluded.length);
  const bytes = TEST_BYTES[width] * (1 + condition.excluded.length / 2);
  if (!type.range) scope.floatBytes += bytes;
  return bytes;
}

function countReturn({ unit: { api }, count, returned }: Scope, value: Expression): void {
  if (value.kind === "number") {
    count(`return ${kindOf(value.type)}`);
    count(`new return ${kindOf(value.type)}`, isNew(returned, value.value));
    count("large return", !!value.type.range && Math.abs(value.value) > 0xff);
  } else if (value.kind === "probabilities") {
    count("store share", value.values.filter((each) => each !== 0).length);
    count("return shares");
  } else if (value.kind === "call") {
    count("call");
  } else if (value.kind === "label" || value.kind === "vote") {
    const constant = value.kind === "label" ? api.labels[value.label].value : value.label;
    count(api.labels.length > 2 ? "return place" : "return one of two");
    count("new return place", isNew(returned, constant));
    count("large label", constant < 0 || constant > 0xff);
    count("long label", value.kind === "label" && api.labelType.bytes > 2);
  }
}

/** Returns about how many bytes the statements take. It calls itself only as deep as one function nests. */
function countStatements(scope: Scope, statements: readonly Statement[]): number {
  const { unit, count, path, routes } = scope;
  const { body } = unit.program;
  const depth = path.length;
  let bytes = 0;
  for (const statement of statements) {
    bytes += TERM_BYTES * countStatementTerms(unit, statement, routes, count);
    if (statement.kind === "if") {
      const { condition } = statement;
      if (condition.kind !== "sum") bytes += countCondition(scope, condition);
      path.push(condition.kind === "sum" ? -1 : condition.feature);
      const inner = countStatements(scope, statement.body);
      for (const reach of REACHES) count(`branch over ${reach}`, inner > reach / 2);
      bytes += inner;
    } else if (statement.kind === "add" && body.kind === "ensemble") {
      count(`add in leaf ${kindOf(body.totals.type)}`);
      count("far add", statement.total * body.totals.type.bytes >= 60);
      bytes += TERM_BYTES;
    } else if (statement.kind === "return") {
      if (statement.value) countReturn(scope, statement.value);
      bytes += LEAF_BYTES;
    }
  }
  count("last if", endsInLeaves(statements.at(-2)));
  path.length = depth;
  return bytes;
}

/** Whether this is an `if` that holds no other. As a last one, it may need no branch. */
function endsInLeaves(statement: Statement | undefined): boolean {
  return statement?.kind === "if" && statement.body.every(({ kind }) => kind !== "if");
}

function countRoutine(
  shared: Pick<Scope, "unit" | "count" | "offsets" | "routes">,
  { body }: Pick<Routine, "body">,
): void {
  const scope: Scope = { ...shared, path: [], thresholds: new Set(), returned: new Set(), floatBytes: 0 };
  const bytes = countStatements(scope, body);
  const { count, floatBytes } = scope;
  count(floatBytes > 0 ? "float function" : "function");
  // In hundreds of bytes past each reach.
  for (const reach of REACHES.filter((each) => each < bytes)) {
    const past = (1 - reach / bytes) / 100;
    count(`float code past ${reach}`, past * floatBytes);
    count(`code past ${reach}`, past * (bytes - floatBytes));
  }
}

function offsetsOf({ api }: Unit): number[] {
  let end = 0;
  return api.fields.map(({ type: { bytes } }) => {
    end = (Math.ceil(end / bytes) + 1) * bytes;
    return end - bytes;
  });
}

/** Each rule is priced as a function of nested ifs, since no input is sure to stay in its register for the next. */
export function countRules(unit: Unit, count: Count): void {
  const { rules, probabilities } = unit.program;
  const shared = { unit, count, offsets: offsetsOf(unit), routes: new Set<Route>() };
  const countRule = ({ clauses }: RuleBranch, value: Expression): void => {
    const body = clauses.reduceRight<Statement[]>(
      (inner, { condition }) => [{ kind: "if", condition, body: inner }],
      [{ kind: "return", value }],
    );
    countRoutine(shared, { body });
  };
  for (const rule of rules) {
    countRule(rule, rule.prediction);
    if (!probabilities) continue;
    count("clear share", unit.api.labels.length);
    countRule(rule, rule.probabilities);
  }
}

export function countIfs(unit: Unit, count: Count): void {
  const { body, model } = unit.program;
  const { labels } = unit.api;
  const offsets = offsetsOf(unit);
  const routes = new Set<Route>();
  const countTree = ({ root, parts }: TreeRoutines): void => {
    for (const routine of [root, ...parts]) countRoutine({ unit, count, offsets, routes }, routine);
  };
  count("ifs");
  if (body.kind === "tree") {
    countTree(body.predict());
    count("linear ifs", linearLeaves(model).length > 0);
    if (body.probabilities) {
      count("clear share", labels.length);
      countTree(body.probabilities());
    }
  } else {
    count("ensemble of ifs");
    for (const tree of body.trees()) {
      countTree(tree);
      count("call tree");
      count(`add ${kindOf(body.totals.type)}`, tree.kind !== "call");
      count("add vote", tree.kind === "vote" && tree.decisive === undefined);
      count("stop vote", tree.kind === "vote" && tree.decisive !== undefined);
    }
  }
  countRoutes(routes, count);
}
