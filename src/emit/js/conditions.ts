// How generated code reads its input and asks about it.

import { type CategoryFeature, type CategoryTest, type NumberTest, type Side, UNSEEN } from "../../model/model.ts";
import { type CategoryRange, narrow, type Region } from "../../model/region.ts";
import { fingerprint } from "../passes/identifiers.ts";
import { isPlainName, listLiteral, numberLiteral, textLiteral, valueLiteral } from "./literals.ts";
import { bodyOf, type Routine, type Scope } from "./scope.ts";

/** A question that is true for the readings that go to `side`. */
export interface Condition {
  readonly side: Side;
  /** Whether it mentions the reading more than once. */
  readonly repeats: boolean;
  /** Its code, given the reading's first mention and the later ones. */
  code(first: string, later: string): string;
}

/** More categories than the first are looked for in a list, and more than the second in a set. */
const MOST_COMPARED = 4;
const MOST_SCANNED = 16;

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
  // Not `+value`, which in MuJS is NaN for a negative number's text.
  const spelled = whole
    ? 'return typeof value === "string" && String(parseInt(value, 10)) === value ? parseInt(value, 10) : value;'
    : "return String(value);";
  return {
    name,
    doc: `A category as ${whole ? "a number, if it spells one" : "text"}, or null when it is missing.`,
    parameter: { name: "value", type: "unknown" },
    returns: whole ? "unknown" : "string | null",
    body: bodyOf([missing, spelled]),
  };
}

/** What ES5 has in place of `new Set`. A key is text, so each item is kept under its own, to tell 7 from "7". */
export function setMaker(name: string): Routine {
  return {
    name,
    doc: "A set of categories, which is searched in one step.",
    parameter: { name: "items", type: "" },
    returns: "",
    body: bodyOf([
      "var held = Object.create(null);",
      "var missing = items.indexOf(null) >= 0;",
      "items.forEach(function (item) { if (item !== null) held[item] = item; });",
      "return { has: function (value) { return value === null ? missing : held[value] === value; } };",
    ]),
  };
}

function access({ model, dialect, input, parameter }: Scope, feature: number): string {
  if (input === "array") return `${parameter.name}[${feature}]`;
  const { name } = model.features[feature];
  return isPlainName(name) ? `${parameter.name}.${name}` : `${parameter.name}[${textLiteral(name, dialect)}]`;
}

/** An expression for a feature's reading. A missing number is NaN in a module, but may still be null in ES5. */
export function reading(scope: Scope, index: number): string {
  const feature = scope.model.features[index];
  const value = access(scope, index);
  // An inherited method needs no care where a number is wanted: it compares as NaN does.
  if (feature.kind === "number") return scope.dialect === "module" ? `${value} ?? NaN` : value;
  const whole = takesNumbers(feature);
  const reader = scope.once(whole ? "numberedCategory" : "category", (name) => categoryReader(name, whole));
  if (scope.input === "array" || !isInherited(feature.name)) return `${reader}(${value})`;
  return `${reader}(Object.prototype.hasOwnProperty.call(${scope.parameter.name}, "${feature.name}") ? ${value} : null)`;
}

/** A comparison with NaN is false, so the test is turned for missing values to fail it. */
export function numberCondition({ dialect }: Scope, test: NumberTest, mayBeNull: boolean): Condition {
  const side = test.missing === "left" ? "right" : "left";
  const comparison = `${side === "left" ? "<=" : ">"} ${numberLiteral(test.threshold, dialect)}`;
  // null compares as 0 does, so it needs ruling out only where 0 passes.
  const repeats = mayBeNull && (side === "left" ? test.threshold >= 0 : test.threshold < 0);
  const notNull = dialect === "es5-size" ? "!= null" : "!== null";
  return { side, repeats, code: (first, later) => `${first} ${comparison}${repeats ? ` && ${later} ${notNull}` : ""}` };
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

  if (items.length <= MOST_COMPARED) {
    const code: Condition["code"] = (first, later) =>
      items.map((item, at) => `${at === 0 ? first : later} === ${item}`).join(" || ");
    return { side, repeats: items.length > 1, code };
  }
  const value = listLiteral(items);
  const wanted = `${scope.variables[test.feature]}_${fingerprint(value)}`;
  if (items.length > MOST_SCANNED) {
    const maker = dialect === "module" ? "new Set" : scope.once("setOf", setMaker);
    const set = scope.once(wanted, (name) => ({ name, type: "ReadonlySet<unknown>", maker, value }), value);
    return { side, repeats: false, code: (first) => `${set}.has(${first})` };
  }
  const list = scope.once(wanted, (name) => ({ name, type: "readonly unknown[]", value }), value);
  const code: Condition["code"] = (first) =>
    dialect === "module" ? `${list}.includes(${first})` : `${list}.indexOf(${first}) >= 0`;
  return { side, repeats: false, code };
}
