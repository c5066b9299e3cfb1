// Routines as Rust functions of nested ifs.

import { type Code, code, join, lines } from "../code.ts";
import { nameGiver } from "../identifiers.ts";
import { partName } from "../part-names.ts";
import type {
  Answer,
  Expression,
  Quantised,
  Routine,
  RuleBranch,
  Statement,
  TreeBody,
  TreeRoutines,
} from "../program/program.ts";
import { clauseCount } from "../program/rules.ts";
import { type Scalar, TYPES } from "../program/scalars.ts";
import { routeOf, totalCode } from "../program/sums.ts";
import { access } from "./api.ts";
import { conditionCode, conjunctionCode, missingTests, unlessMissing } from "./conditions.ts";
import { braced, cast, literal, stringLiteral, typeName } from "./syntax.ts";
import type { Body, Layout, Unit } from "./unit.ts";

/** One function in the printing. */
interface Scope {
  readonly unit: Unit;
  readonly names: ReadonlyMap<Routine, Code>;
  /** The name of a variable for a quantised column. */
  quantised(column: Quantised): Code;
  readonly used: { input: boolean; totals: boolean };
}

interface RoutineBody extends Body {
  readonly writesTotals: boolean;
}

function numberType({ program: { body, real } }: Unit): Scalar {
  return body.kind === "ensemble" ? body.totals.type : real;
}

/** A function of a tree, kept apart so that flash and compile time stay linear. An unused parameter says so by its name. */
export function routineFunction(unit: Unit, name: Code, { returns }: Routine, body: RoutineBody): Code {
  const { inputType, labels } = unit.api;
  const number = typeName(numberType(unit));
  const endings = {
    label: code`) -> Label`,
    number: code`) -> ${number}`,
    vote: code`) -> usize`,
    row: code`) -> usize`,
    probabilities: code`) -> [f32; ${labels.length}]`,
    nothing: code`, ${!body.writesTotals && "_"}totals: &mut [${number}; ${labels.length}])`,
  };
  const head = code`fn ${name}(${!body.readsInput && "_"}input: &${inputType}${endings[returns]}`;
  return lines(["#[inline(never)]", braced(head, [body.text])]);
}

function constantCode({ labels }: Unit["api"], value: RuleBranch[Answer]): Code {
  if (value.kind === "label") return labels[value.label].name;
  if (value.kind === "number") return literal(value.value, value.type);
  const shares = value.values.map((each) => literal(each, TYPES.f32));
  return code`[${join(shares, ", ")}]`;
}

function valueCode({ unit: { api, call }, names, used, quantised }: Scope, value: Expression): Code {
  switch (value.kind) {
    case "linear": {
      const { intercept, terms, low, high, shift } = value;
      const scale = shift !== 0 && code` ${shift > 0 ? "/" : "*"} ${literal(2 ** Math.abs(shift), TYPES.f32)}`;
      return code`${call("clamped_linear")}(${intercept}, ${totalCode(terms, quantised)}, ${low}, ${high}) as f32${scale}`;
    }
    case "label":
    case "number":
    case "probabilities":
      return constantCode(api, value);
    case "row":
      return code`${value.start}`;
    case "vote":
      return code`${value.label}`;
    case "call": {
      const adds = value.routine.returns === "nothing";
      used.input = true;
      used.totals ||= adds;
      return code`${names.get(value.routine)}(input${adds && ", totals"})`;
    }
  }
}

/** The last statement of a function is its value, and any other has to `return`. */
function returnLines(scope: Scope, value: Expression | undefined, nested: boolean): Code[] {
  if (!value) return nested ? [code`return;`] : [];
  const printed = valueCode(scope, value);
  const note = value.kind === "vote" && code` // ${scope.unit.api.labels[value.label].name}`;
  const line = nested ? code`return ${printed};${note}` : code`${printed}${note}`;
  return value.kind === "linear" ? [code`// ${stringLiteral(value.rule)}`, line] : [line];
}

function quantisedDeclaration({ unit: { api, call }, used, quantised }: Scope, column: Quantised): Code {
  const field = api.fields[column.feature];
  const short = routeOf(field.type, column.shift) === "short";
  const x = cast(access(field), field.type, short ? TYPES.i32 : TYPES.f32);
  const value = code`${call(short ? "quantise_short" : "quantise")}(${x}, ${column.shift}, ${column.centre})`;
  used.input = true;
  return code`let ${quantised(column)} = ${unlessMissing(missingTests(field), code`0`, value)};`;
}

/** It calls itself only as deep as one function nests. */
function statementLines(scope: Scope, statements: readonly Statement[], nested: boolean): Code[] {
  const { unit, used } = scope;
  return statements.flatMap((statement) => {
    if (statement.kind === "return") return returnLines(scope, statement.value, nested);
    if (statement.kind === "quantise") return quantisedDeclaration(scope, statement.column);
    if (statement.kind === "add") {
      used.totals = true;
      return code`totals[${statement.total}] += ${literal(statement.amount, numberType(unit))};`;
    }
    const { condition } = statement;
    const asked =
      condition.kind === "sum"
        ? code`${totalCode(condition.terms, scope.quantised)} <= ${condition.limit}`
        : conditionCode(condition, unit.api.fields[condition.feature]);
    used.input ||= !!asked;
    const branch = braced(code`if ${asked ?? "false"}`, statementLines(scope, statement.body, true));
    return condition.kind === "sum" ? [code`// ${stringLiteral(condition.rule)}`, branch] : branch;
  });
}

/** A function whose last `if` only returns would end no differently without that `return`. */
function withoutLastReturn(text: Code): Code {
  return text.replace(/\n {4}return;(?=\n\}$)/, "") as Code;
}

function printBody(unit: Unit, routine: Routine, names: Scope["names"]): RoutineBody {
  const used = { input: false, totals: false };
  const [give, columns] = [nameGiver(), new Map<string, Code>()];
  const quantised = ({ key, feature }: Quantised): Code => {
    if (!columns.has(key)) columns.set(key, give(code`${unit.api.fields[feature].name}_q`));
    return columns.get(key) as Code;
  };
  const text = withoutLastReturn(lines(statementLines({ unit, names, quantised, used }, routine.body, false)));
  return { text, readsInput: used.input, writesTotals: used.totals };
}

/** An entry point's statements, after an `if` for each rule. */
export function withRules({ api, program: { rules } }: Unit, answer: Answer, { text, readsInput }: Body): Body {
  const branches = rules.flatMap(({ number, clauses, [answer]: value }) => [
    code`// Rule ${number}`,
    braced(code`if ${conjunctionCode(clauses, api.fields)}`, [code`return ${constantCode(api, value)};`]),
  ]);
  return { text: lines([...branches, text]), readsInput: readsInput || clauseCount(rules) > 0 };
}

/** The statements at the tree's root, and the functions that it is cut into. */
export function printTree(unit: Unit, tree: TreeRoutines, stem: Code): { definitions: Code[]; body: RoutineBody } {
  const give = nameGiver();
  const names = new Map(tree.parts.map((part) => [part, give(partName(unit.program.model.features, stem, part))]));
  const definitions = [...names].map(([part, name]) => routineFunction(unit, name, part, printBody(unit, part, names)));
  return { definitions, body: printBody(unit, tree.root, names) };
}

export function layOutTree(unit: Unit, { predict, probabilities }: TreeBody): Layout {
  const prediction = printTree(unit, predict(), code`branch`);
  const shares = probabilities && printTree(unit, probabilities(), code`shares`);
  return {
    definitions: [...prediction.definitions, ...(shares?.definitions ?? [])],
    predict: prediction.body,
    probabilities: shares?.body,
  };
}
