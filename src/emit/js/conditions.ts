// Conditions as JavaScript. program/route-missing.ts has turned each so that a missing number must fail it.

import { floatReading, isLongFloat } from "../../maths.ts";
import { isFloatFormula } from "../../model/features.ts";
import type { CategoryFeature } from "../../model/model.ts";
import { type Code, code, join } from "../code.ts";
import { fingerprint } from "../identifiers.ts";
import { asWritten, type Clause, type Comparison, type Condition, type Membership } from "../program/program.ts";
import { setMaker } from "./helpers.ts";
import { mayBeNull, takesNumbers } from "./inputs.ts";
import { listLiteral, numberLiteral, valueLiteral } from "./literals.ts";
import type { Scope } from "./scope.ts";

export interface PrintedCondition {
  /** Whether it mentions the reading more than once. */
  readonly repeats: boolean;
  /** Its code, given the reading's first mention and the later ones. */
  print(first: Code, later: Code): Code;
  /** The code of its opposite, where that is shorter than a negation. */
  opposite?(reading: Code): Code;
}

/** More categories than the first are looked for in a list, and more than the second in a set. */
const MOST_COMPARED = 4;
const MOST_SCANNED = 16;

function comparison(scope: Scope, condition: Comparison): PrintedCondition {
  const { feature, operator, threshold, present } = condition;
  const { dialect } = scope;
  const [written, limit] = asWritten(condition);
  const rounded = dialect === "module" && isFloatFormula(scope.model.features[feature]) && isLongFloat(limit);
  const number = numberLiteral(rounded ? floatReading(limit) : limit, dialect);
  const compared = rounded ? code`${written} Math.fround(${number})` : code`${written} ${number}`;
  // In ES5 a missing number may be null, which compares as 0 does, so it needs ruling out only where 0 passes.
  const repeats = mayBeNull(scope, feature) && !present && (operator === "<=" ? threshold >= 0 : threshold < 0);
  const notNull = dialect === "es5-size" ? "!= null" : "!== null";
  return { repeats, print: (first, later) => code`${first} ${compared}${repeats && code` && ${later} ${notNull}`}` };
}

function membership(scope: Scope, { feature: index, codes, missing }: Membership): PrintedCondition {
  const { model, dialect } = scope;
  const feature = model.features[index] as CategoryFeature;
  const spell = takesNumbers(feature) ? Number : String;
  const items = codes.map((each) =>
    valueLiteral(feature.boolean ? each === 1 : spell(feature.categories[each]), dialect),
  );
  if (missing) items.push(code`null`);

  if (items.length <= MOST_COMPARED) {
    const print = (first: Code, later: Code): Code =>
      join(
        items.map((item, at) => code`${at === 0 ? first : later} === ${item}`),
        " || ",
      );
    if (items.length === 1) return { repeats: false, print, opposite: (reading) => code`${reading} !== ${items[0]}` };
    return { repeats: true, print };
  }
  const value = listLiteral(items);
  const wanted = code`${scope.variables[index]}_${fingerprint(value)}`;
  if (items.length > MOST_SCANNED) {
    const maker = dialect === "module" ? code`new Set` : scope.once(code`setOf`, setMaker);
    const set = scope.once(wanted, (name) => ({ name, type: code`ReadonlySet<unknown>`, maker, value, items }), value);
    return { repeats: false, print: (first) => code`${set}.has(${first})` };
  }
  const list = scope.once(wanted, (name) => ({ name, type: code`readonly unknown[]`, value, items }), value);
  const print = (first: Code): Code =>
    dialect === "module" ? code`${list}.includes(${first})` : code`${list}.indexOf(${first}) >= 0`;
  return { repeats: false, print };
}

export function printCondition(scope: Scope, condition: Condition): PrintedCondition {
  return condition.kind === "compare" ? comparison(scope, condition) : membership(scope, condition);
}

/** A rule's conditions, joined. `readingOf` gives code that may be repeated. */
export function conjunctionCode(scope: Scope, clauses: readonly Clause[], readingOf: (feature: number) => Code): Code {
  const terms = clauses.map(({ condition, negated }) => {
    const { repeats, print, opposite } = printCondition(scope, condition);
    const reading = readingOf(condition.feature);
    if (negated) return opposite?.(reading) ?? code`!(${print(reading, reading)})`;
    const alternatives = repeats && condition.kind === "member" && clauses.length > 1;
    return alternatives ? code`(${print(reading, reading)})` : print(reading, reading);
  });
  return join(terms, " && ") || code`true`;
}
