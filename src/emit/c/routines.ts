// Routines as C functions of nested ifs, for people to read and for speed.

import { block, type Code, code, join, lines } from "../code.ts";
import { fingerprint, nameGiver } from "../identifiers.ts";
import type {
  Answer,
  Clause,
  Condition,
  Contribution,
  EnsembleBody,
  Expression,
  Quantised,
  Routine,
  Statement,
  TreeBody,
  TreeRoutines,
} from "../program/program.ts";
import { TYPES } from "../program/scalars.ts";
import { routeOf, totalCode } from "../program/sums.ts";
import { access } from "./api.ts";
import { comparisonCode, membershipCode } from "./conditions.ts";
import { quantisedCode } from "./sums.ts";
import { literal, mention, typeName } from "./syntax.ts";
import { addTo, addVote, totalsType } from "./totals.ts";
import type { Layout, Unit } from "./unit.ts";

/** One function in the printing. */
interface Scope {
  readonly unit: Unit;
  readonly names: ReadonlyMap<Routine, Code>;
  /** The parameter that a function writes to, if it returns nothing. */
  readonly out: "probabilities" | "totals" | undefined;
  readonly locals: Set<Code>;
  /** The name of a variable for a quantised column. */
  quantised(column: Quantised): Code;
  readonly lines: Code[];
  readonly used: { input: boolean; out: boolean };
}

function outOf({ returns }: Routine): Scope["out"] {
  return returns === "probabilities" ? returns : returns === "nothing" ? "totals" : undefined;
}

function signature(unit: Unit, name: Code, routine: Routine): Code {
  const { api, macros, program } = unit;
  const { body, real } = program;
  const totals = body.kind === "ensemble" ? body.totals : undefined;
  const number = typeName(totals?.type ?? real);
  const types = { label: code`${api.prefix}_label`, number, vote: "unsigned", row: "unsigned" } as const;
  const { returns } = routine;
  const returned = returns === "probabilities" || returns === "nothing" ? "void" : types[returns];
  const out = returned === "void" && (totals ? code`, ${totalsType(totals)} *totals` : ", float *probabilities");
  return code`${macros.use("ESPALIER_APART")} ${returned} ${name}(const ${api.inputType} *input${out})`;
}

function conditionCode({ unit, locals, used }: Scope, condition: Condition, margin: Code): Code {
  const field = unit.api.fields[condition.feature];
  const printed =
    condition.kind === "compare"
      ? comparisonCode(unit, condition, field)
      : join(membershipCode(unit, condition, field, locals), code`\n${margin}    `);
  used.input ||= !!printed;
  return printed || code`0`;
}

function returnLines({ unit: { api, helper }, names, out, used, quantised }: Scope, value: Expression): Code[] {
  switch (value.kind) {
    case "linear": {
      const { intercept, terms, low, high, shift, rule } = value;
      const units = code`${helper("linear")}(${intercept}, ${totalCode(terms, quantised)}, ${low}, ${high})`;
      return [code`/* ${mention(rule)} */`, code`return ${helper("to_float")}(${units}, ${shift});`];
    }
    case "label":
      return [code`return ${api.labels[value.label].name};`];
    case "number":
      return [code`return ${literal(value.value, value.type)};`];
    case "row":
      return [code`return ${value.start};`];
    case "vote": {
      const { name, value: constant } = api.labels[value.label];
      const same = constant === value.label && api.labelType === TYPES.int;
      return [same ? code`return ${name};` : code`return ${value.label}; /* ${name} */`];
    }
    case "probabilities":
      used.out ||= value.values.some((each) => each !== 0);
      return value.values.flatMap((each, at) =>
        each === 0 ? [] : code`probabilities[${at}] = ${literal(each, TYPES.f32)};`,
      );
    case "call":
      used.input = used.out = true;
      return [code`${!out && "return "}${names.get(value.routine)}(input${out && code`, ${out}`});`];
  }
}

function quantisedDeclaration({ unit, used, quantised }: Scope, column: Quantised): Code {
  const { feature, shift, centre } = column;
  const field = unit.api.fields[feature];
  const x = { value: access(field), address: code`&${access(field)}` };
  used.input = true;
  return code`const int32_t ${quantised(column)} = ${quantisedCode(unit, field, routeOf(field.type, shift), x, shift, centre)};`;
}

/** It calls itself only as deep as one function nests. */
function printStatements(scope: Scope, statements: readonly Statement[], margin: Code): void {
  const { lines: printed, out, unit } = scope;
  for (const statement of statements) {
    if (statement.kind === "quantise") {
      printed.push(code`${margin}${quantisedDeclaration(scope, statement.column)}`);
    } else if (statement.kind === "if") {
      const { condition } = statement;
      if (condition.kind === "sum") printed.push(code`${margin}/* ${mention(condition.rule)} */`);
      const asked =
        condition.kind === "sum"
          ? code`${totalCode(condition.terms, scope.quantised)} <= ${condition.limit}`
          : conditionCode(scope, condition, margin);
      printed.push(code`${margin}if (${asked}) {`);
      printStatements(scope, statement.body, code`${margin}  `);
      printed.push(code`${margin}}`);
    } else if (statement.kind === "add") {
      const { totals } = unit.program.body as EnsembleBody;
      printed.push(code`${margin}${addTo(totals, statement.total, literal(statement.amount, totals.type))}`);
      scope.used.out = true;
    } else {
      for (const line of statement.value ? returnLines(scope, statement.value) : [])
        printed.push(code`${margin}${line}`);
      if (out && margin) printed.push(code`${margin}return;`);
    }
  }
}

/** A function's statements, and the part of them before the brace of its first test. */
function printBody(unit: Unit, routine: Routine, names: Scope["names"]): { body: Code; opening: string } {
  const [out, used] = [outOf(routine), { input: false, out: false }];
  const [give, columns] = [nameGiver(), new Map<string, Code>()];
  const quantised = ({ key, feature }: Quantised): Code => {
    if (!columns.has(key)) columns.set(key, give(code`${unit.api.fields[feature].name}_q`));
    return columns.get(key) as Code;
  };
  const scope: Scope = { unit, names, out, quantised, locals: new Set(), lines: [], used };
  printStatements(scope, routine.body, code``);
  const preamble = [!used.input && code`(void)input;`, out && !used.out && code`(void)${out};`, ...scope.locals];
  return {
    body: lines([...preamble, lines(scope.lines)]),
    opening: lines([...preamble, scope.lines[0]]).slice(0, -1),
  };
}

function clauseCode(unit: Unit, { condition, negated }: Clause, alone: boolean, locals: Set<Code>): Code {
  const field = unit.api.fields[condition.feature];
  const printed =
    condition.kind === "compare"
      ? (comparisonCode(unit, condition, field) ?? code`0`)
      : join(membershipCode(unit, condition, field, locals, "ruled"), "\n    ");
  if (negated) return /^![^&]*(\(&[^&]*)?$/.test(printed) ? (printed.slice(1) as Code) : code`!(${printed})`;
  return !alone && printed.includes("||") ? code`(${printed})` : printed;
}

/** The statements that open an entry point: an `if` for each rule. */
export function ruleLines(unit: Unit, answer: Answer): Code[] {
  const { api, program } = unit;
  const locals = new Set<Code>();
  const branches = program.rules.map(({ number, clauses, [answer]: value }) => {
    const terms = clauses.map((clause) => clauseCode(unit, clause, clauses.length === 1, locals));
    const head = code`/* Rule ${number} */\nif (${join(terms, " && ") || "1"})`;
    if (value.kind === "label") return code`${head} return ${api.labels[value.label].name};`;
    if (value.kind === "number") return code`${head} return ${literal(value.value, value.type)};`;
    const stores = value.values.map((each, at) => code`probabilities[${at}] = ${literal(each, TYPES.f32)};`);
    return block(head, [...stores, code`return;`]);
  });
  return [...locals, ...branches];
}

/** The statements at the tree's root, and the functions that it is cut into, each before its caller. */
function printTree(unit: Unit, { root, parts }: TreeRoutines, stem: Code): Layout {
  const give = nameGiver();
  const names = new Map<Routine, Code>();
  const definitions = parts.toReversed().map((part) => {
    const { body, opening } = printBody(unit, part, names);
    const name = give(code`${stem}_${fingerprint(opening)}`);
    names.set(part, name);
    return block(signature(unit, name, part), [body]);
  });
  return { definitions, body: printBody(unit, root, names).body };
}

export function layOutTree(unit: Unit, { predict, probabilities }: TreeBody): Layout {
  const { prefix, labels } = unit.api;
  const prediction = printTree(unit, predict(), code`${prefix}_branch`);
  if (!probabilities) return prediction;
  const { definitions, body } = printTree(unit, probabilities(), code`${prefix}_shares`);
  return {
    body: prediction.body,
    definitions: [...prediction.definitions, ...definitions],
    probabilities: lines([...labels.map((_, at) => code`probabilities[${at}] = 0.0f;`), body]),
  };
}

function contributionCode(unit: Unit, { totals }: EnsembleBody, tree: Contribution, name: Code): Code {
  if (tree.kind === "add") return addTo(totals, tree.total, code`${name}(input)`);
  if (tree.kind !== "vote") return code`${name}(input, totals);`;
  const counted = tree.decisive
    ? code`if (++totals[vote] == ${tree.decisive}) return ${unit.helper("label_at")}(vote);`
    : addVote(totals);
  return code`vote = ${name}(input);\n${counted}`;
}

export function layOutTrees(unit: Unit, ensemble: EnsembleBody): Layout {
  const definitions: Code[] = [];
  const steps: Code[] = [];
  let votes = false;
  for (const tree of ensemble.trees()) {
    const name = code`${unit.api.prefix}_tree_${steps.length + 1}`;
    const printed = printTree(unit, tree, name);
    for (const definition of printed.definitions) definitions.push(definition);
    definitions.push(block(signature(unit, name, tree.root), [printed.body]));
    steps.push(contributionCode(unit, ensemble, tree, name));
    votes = tree.kind === "vote";
  }
  return { definitions, body: lines([votes && "unsigned vote;", ...steps]) };
}
