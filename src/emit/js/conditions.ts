// How generated code reads its input and asks about it.

import { type CategoryFeature, type CategoryTest, type NumberTest, type Side, UNSEEN } from "../../model/model.ts";
import { type CategoryRange, narrow, type Region } from "../../model/region.ts";
import { fingerprint } from "../passes/identifiers.ts";
import { isPlainName, listLiteral, numberLiteral, textLiteral, valueLiteral } from "./literals.ts";
import { bodyOf, type Routine, type Scope } from "./scope.ts";

/** Code that is true for the readings that go to `side`. */
export interface Condition {
  readonly code: string;
  readonly side: Side;
}

/** More categories than this are looked up in a list. */
const MOST_COMPARED = 4;

/** With more columns than this, reading them all before the first test costs more than the tests do. */
const MOST_READ_AHEAD = 12;

/** Whether a column's categories are all plain whole numbers, which callers are likely to pass as numbers. */
export function takesNumbers({ categories }: CategoryFeature): boolean {
  return categories.length > 0 && categories.every((category) => /^(0|-?[1-9]\d{0,14})$/.test(category));
}

/** Whether every object has a property of this name. The list is fixed, so that output does not vary with Node. */
export function isInherited(name: string): boolean {
  return /^(__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|to(Locale)?String|valueOf)$/.test(
    name,
  );
}

/** The function that gives a category one spelling, and null when it is missing. */
export function categoryReader(name: string, whole: boolean): Routine {
  const missing = "if (value === null || value === undefined || value !== value) return null;";
  const spelled = whole
    ? 'return typeof value === "string" && String(+value) === value ? +value : value;'
    : "return String(value);";
  return {
    name,
    doc: `A category as ${whole ? "a number, if it spells one" : "text"}, or null when it is missing.`,
    parameter: { name: "value", type: "unknown" },
    returns: whole ? "unknown" : "string | null",
    body: bodyOf([missing, spelled]),
  };
}

function access({ model, dialect, input, parameter }: Scope, feature: number): string {
  if (input === "array") return `${parameter.name}[${feature}]`;
  const { name } = model.features[feature];
  return isPlainName(name) ? `${parameter.name}.${name}` : `${parameter.name}[${textLiteral(name, dialect)}]`;
}

/** Whether a function that tests a feature `tests` times reads it into a variable first. */
export function readsAhead(scope: Scope, feature: number, tests: number): boolean {
  const { model, dialect, variables } = scope;
  if (model.features[feature].kind === "category") return true;
  if (dialect === "module") return !model.ensemble && model.features.length <= MOST_READ_AHEAD;
  if (dialect === "es5") return false;
  // Whichever is shorter. About half of the tests that read the input itself must also rule out null.
  const [direct, variable] = [access(scope, feature).length, variables[feature].length];
  return tests * (direct + (direct + "&&!=null".length) / 2) > (tests + 2) * variable + 2 * direct + 12;
}

function reading(scope: Scope, index: number): string {
  const feature = scope.model.features[index];
  const value = access(scope, index);
  // An inherited method needs no care where a number is wanted: it compares as NaN does.
  if (feature.kind === "number")
    return scope.dialect === "module" ? `${value} ?? NaN` : `${value} == null ? NaN : ${value}`;
  const whole = takesNumbers(feature);
  const reader = scope.once(whole ? "numberedCategory" : "category", (name) => categoryReader(name, whole));
  if (scope.input === "array" || !isInherited(feature.name)) return `${reader}(${value})`;
  return `${reader}(Object.prototype.hasOwnProperty.call(${scope.parameter.name}, "${feature.name}") ? ${value} : null)`;
}

/** The statements that read these features into their variables. */
export function readings(scope: Scope, features: readonly number[]): string[] {
  const each = features.map((feature) => `${scope.variables[feature]} = ${reading(scope, feature)}`);
  if (scope.dialect === "es5-size") return each.length > 0 ? [`var ${each.join()};`] : [];
  return each.map((assignment) => `${scope.dialect === "module" ? "const" : "var"} ${assignment};`);
}

/** A comparison with NaN is false, so the test is turned for missing values to fail it. */
export function numberCondition(scope: Scope, test: NumberTest, readAhead: boolean): Condition {
  const { dialect } = scope;
  const side = test.missing === "left" ? "right" : "left";
  const comparison = `${side === "left" ? "<=" : ">"} ${numberLiteral(test.threshold, dialect)}`;
  if (readAhead) return { code: `${scope.variables[test.feature]} ${comparison}`, side };
  if (dialect === "module") return { code: `(${reading(scope, test.feature)}) ${comparison}`, side };
  // null compares as 0 does, so it needs ruling out only where 0 passes.
  const value = access(scope, test.feature);
  const zeroPasses = 0 <= test.threshold === (side === "left");
  return {
    code: `${value} ${comparison}${zeroPasses ? ` && ${value} ${dialect === "es5" ? "!==" : "!="} null` : ""}`,
    side,
  };
}

/** Names the categories of one side, of those that reach the test: the side without unseen ones, or else the shorter. */
export function categoryCondition(scope: Scope, test: CategoryTest, region: Region): Condition {
  const { model, dialect } = scope;
  const feature = model.features[test.feature] as CategoryFeature;
  const [left, right] = (["left", "right"] as const).map(
    (side) => narrow(region, model.features, test, side)?.get(test.feature) as CategoryRange,
  );
  const length = ({ codes, missing }: CategoryRange): number =>
    codes[0] === UNSEEN ? Infinity : codes.length + Number(missing);
  const [side, range] = length(left) <= length(right) ? (["left", left] as const) : (["right", right] as const);
  const spell = takesNumbers(feature) ? Number : String;
  const items = range.codes.map((code) => valueLiteral(spell(feature.categories[code]), dialect));
  if (range.missing) items.push("null");

  const variable = scope.variables[test.feature];
  if (items.length <= MOST_COMPARED) return { code: items.map((item) => `${variable} === ${item}`).join(" || "), side };
  const value = listLiteral(items);
  const list = scope.once(
    `${variable}_${fingerprint(value)}`,
    (name) => ({ name, type: "readonly unknown[]", value }),
    value,
  );
  return { code: dialect === "module" ? `${list}.includes(${variable})` : `${list}.indexOf(${variable}) >= 0`, side };
}
