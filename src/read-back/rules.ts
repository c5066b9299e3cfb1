// The rules at the top of `predict` and `probabilities`. A comment marks each, which tells it from a tree's first test.

import type { ts as Syntax } from "ts-morph";
import type { Rule, RuleCondition } from "../model/model.ts";
import { comparison, type Module, type Place, type Question, questionOf } from "./conditions.ts";
import { bindingsIn, declare, storedAt } from "./formulas.ts";
import type { Routine } from "./outline.ts";
import { bare, binary, misread, nameOf, statementsOf, ts, valueIn } from "./syntax.ts";
import { calledBy, claim } from "./trees.ts";

/** A function's rules, and the function that gives the trees' answer: its own rest, or the one that this calls. */
export interface Ruled {
  readonly rules: readonly Rule[];
  readonly rest: Routine;
}

function isRule(statement: Syntax.Statement): statement is Syntax.IfStatement {
  const before = statement.getSourceFile().text.slice(statement.pos, statement.getStart());
  return ts.isIfStatement(statement) && /\/[*/]\s*Rule \d+\b/.test(before);
}

function conjuncts(node: Syntax.Node): Syntax.Node[] {
  const parts = binary(node);
  return parts?.operator === "&&" ? [...conjuncts(parts.left), ...conjuncts(parts.right)] : [node];
}

/** Whether `node` is the `x !== null` that follows a comparison of `x` in a script. */
function guards(node: Syntax.Node | undefined, compared: Syntax.Node): node is Syntax.Node {
  const [guard, parts] = [node && binary(node), binary(compared)];
  if (!guard || !parts || !/^[<>]/.test(parts.operator)) return false;
  return guard.operator === "!==" && valueIn(guard.right) === null && nameOf(guard.left) === nameOf(parts.left);
}

function conditionsIn(module: Module, place: Place, node: Syntax.Node): RuleCondition[] {
  const holds = ({ test, side }: Question): RuleCondition => ({ test, side });
  const fails = ({ test, side }: Question): RuleCondition => ({ test, side: side === "left" ? "right" : "left" });
  const terms = conjuncts(node);
  return terms.flatMap((term, at) => {
    if (at > 0 && guards(term, terms[at - 1])) return [];
    if (guards(terms[at + 1], term)) return holds(comparison(module, place, term, terms[at + 1]));
    const inner = bare(term);
    if (ts.isPrefixUnaryExpression(inner) && inner.operator === ts.SyntaxKind.ExclamationToken)
      return fails(questionOf(module, place, inner.operand));
    return binary(term)?.operator === "!=="
      ? fails(questionOf(module, place, term, "!=="))
      : holds(questionOf(module, place, term));
  });
}

/** `answerIn` gives the rule's value for what it returns. */
export function readRules(
  module: Module,
  routine: Routine,
  answerIn: (result: Syntax.Node) => number | undefined,
): Ruled {
  const { parameter, body, guard } = routine;
  const at = body.statements.findLastIndex(isRule) + 1;
  if (at === 0) return { rules: [], rest: routine };
  const rules: Rule[] = [];
  let place: Place = { parameter, variables: new Map() };
  for (const statement of body.statements.slice(guard ? 1 : 0, at)) {
    const stored = storedAt(module, statement, parameter);
    const bindings = stored ? undefined : bindingsIn(module, statement);
    if (stored) place = { ...place, variables: new Map([...place.variables, ...stored]) };
    else if (bindings) place = declare(module, place, bindings);
    else {
      if (!ts.isIfStatement(statement) || statement.elseStatement) throw misread(statement, "a rule");
      const [only, more] = statementsOf(statement.thenStatement);
      const value =
        only && !more && ts.isReturnStatement(only) && only.expression ? answerIn(only.expression) : undefined;
      if (value === undefined) throw misread(statement.thenStatement, "a return of the rule's answer");
      // A rule that always holds leaves a tree of one leaf.
      if (valueIn(statement.expression) === true)
        return { rules, rest: { ...routine, afterRules: { block: only, at: 0, place } } };
      rules.push({ conditions: conditionsIn(module, place, statement.expression), value });
    }
  }
  const [last, more] = body.statements.slice(at);
  const called =
    last && !more && ts.isReturnStatement(last) && last.expression && calledBy(module, last.expression, parameter);
  if (!called || !/FromTrees(_\d+)?$/.test(called[0]))
    return { rules, rest: { ...routine, afterRules: { block: body, at, place } } };
  claim(module, called[0], last);
  return { rules, rest: called[1] };
}
