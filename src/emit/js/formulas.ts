// Formulas as JavaScript. A tree that is one function computes them at its top. Where several functions test them, they
// are computed once, into an object that every call reuses.

import { featuresNeeded, isComputed } from "../../model/features.ts";
import { foldFormula, isFunction, ROUNDING } from "../../model/formula.ts";
import type { ComputedFeature } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import { atom, type CodeTerm, operationTerm } from "../terms.ts";
import { datePartName } from "./calendar.ts";
import { fround } from "./helpers.ts";
import { readInput } from "./inputs.ts";
import { numberLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, keyword, parameter, type Scope } from "./scope.ts";

/** The function that every operand and step of a formula goes through. In ES5 a missing input may still be null. */
export function stepRounder(scope: Scope, name: Code, precision: ComputedFeature["precision"]): FunctionDeclaration {
  const present = scope.dialect !== "module" && code`x !== null && `;
  const rounded = precision === "f32" ? code`${fround(scope)}(x)` : code`x`;
  return {
    name,
    doc: code`One step of a formula${precision === "f32" && ", as a 32-bit float"}. It is missing unless it is finite.`,
    parameters: [parameter(code`x`, code`number`)],
    returns: code`number`,
    body: bodyOf([code`return ${present}Math.abs(${rounded}) < Infinity ? ${rounded} : NaN;`]),
  };
}

function formulaCode(scope: Scope, { formula, precision }: ComputedFeature): Code {
  const { model, variables, dialect } = scope;
  const indexOf = (name: string): number => model.features.findIndex((feature) => feature.name === name);
  const step = ({ text }: CodeTerm): CodeTerm => {
    const rounder = scope.once(code`${precision === "f32" ? "f32" : "finite"}`, (name) =>
      stepRounder(scope, name, precision),
    );
    return atom(code`${rounder}(${text})`);
  };
  const variable = (name: string): CodeTerm => atom(variables[indexOf(name)]);
  return foldFormula<CodeTerm>(formula, {
    constant(value) {
      const term = { text: numberLiteral(value, dialect), binding: value < 0 ? 0 : 2 };
      return ROUNDING[precision](value) === value ? term : step(term);
    },
    feature(name) {
      const feature = model.features[indexOf(name)];
      return isComputed(feature) && feature.precision === precision ? variable(name) : step(variable(name));
    },
    time(name, timestamps) {
      if (name === "elapsed") return step(operationTerm("-", timestamps.map(variable)));
      return atom(code`${datePartName(scope, name)}(${variable(timestamps[0]).text})`);
    },
    operation(operator, operands) {
      if (!isFunction(operator)) return step(operationTerm(operator, operands));
      const called = atom(
        code`Math.${operator}(${join(
          operands.map(({ text }) => text),
          ", ",
        )})`,
      );
      return operator === "sqrt" ? step(called) : called;
    },
  }).text;
}

/** Those of `features` that are computed, with all that they are computed from, in the order of computing. */
export function formulaSteps({ model }: Scope, features: Iterable<number>): number[] {
  return featuresNeeded(
    model,
    [...features].filter((feature) => isComputed(model.features[feature])),
  );
}

/** The statement that gives a feature's variable its value. */
export function featureDeclaration(scope: Scope, index: number): Code {
  const feature = scope.model.features[index];
  const value = isComputed(feature) ? formulaCode(scope, feature) : readInput(scope, index);
  return code`${keyword(scope)} ${scope.variables[index]} = ${value};`;
}

/** A computed feature, in the object that holds them for all functions. */
export function storedFeature(scope: Scope, index: number): Code {
  const record = scope.once(code`computed`, (name) => {
    const keys = scope.computed.map((feature) => scope.variables[feature]);
    return {
      name,
      doc: code`Every call reuses this, so that predicting allocates nothing.`,
      type: code`{ ${join(
        keys.map((key) => code`${key}: number`),
        "; ",
      )} }`,
      value: code`{ ${join(
        keys.map((key) => code`${key}: 0`),
        ", ",
      )} }`,
    };
  });
  return code`${record}.${scope.variables[index]}`;
}

/** The statements that fill that object: one, or none if the trees test no computed feature. */
export function computeAll(scope: Scope): Code[] {
  if (scope.computed.length === 0) return [];
  const compute = scope.once(code`computeFeatures`, (name) => ({
    name,
    parameters: [scope.parameter],
    returns: code`void`,
    body: bodyOf([
      ...formulaSteps(scope, scope.computed).map((feature) => featureDeclaration(scope, feature)),
      ...scope.computed.map((feature) => code`${storedFeature(scope, feature)} = ${scope.variables[feature]};`),
    ]),
  }));
  return [code`${compute}(${scope.parameter.name});`];
}
