// The functions that generated JavaScript reads a timestamp and its parts with, by the arithmetic of src/calendar.ts.

import { DAY, type DatePart, TIME_RANGE } from "../../calendar.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { ABSENT, IS_NAN } from "./helpers.ts";
import { numberLiteral, textLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, hoistVariables, keyword, parameter, type Scope } from "./scope.ts";

/** MuJS allows 16 character classes in one pattern. */
export const ISO: string = String.raw`^\d{4}(-\d\d){2}([T ]\d\d(:\d\d){1,2}([.,]\d+)? ?(Z|UTC|[+-][\d:]{2,5})?)?$`;

/** The statement that returns `seconds`, or `otherwise` if that is outside the years 1000 to 9999. */
export function returnInRange({ dialect }: Pick<Scope, "dialect">, otherwise: "NaN" | "null"): Code {
  const [first, last] = TIME_RANGE.map((each) => numberLiteral(each, dialect));
  return code`return seconds >= ${first} && seconds <= ${last} ? seconds : ${otherwise};`;
}

export function digitReader(name: Code): FunctionDeclaration {
  return {
    name,
    parameters: [parameter(code`text`, code`string`), parameter(code`at`, code`number`)],
    returns: code`number`,
    body: bodyOf([code`return at < text.length ? 10 * text.charCodeAt(at) + text.charCodeAt(at + 1) - 528 : 0;`]),
  };
}

/** The function that reads a timestamp input, and takes each of the `missing` texts for missing. */
export function timestampReader(scope: Scope, name: Code, missing: readonly string[]): FunctionDeclaration {
  const { dialect } = scope;
  const iso = scope.once(code`isoTime`, (own) => ({
    name: own,
    type: code`RegExp`,
    // The minifier knows no regular expression literal.
    ...(dialect === "es5-size"
      ? { maker: code`new RegExp`, value: textLiteral(ISO, dialect) }
      : { value: trusted(`/${ISO}/`) }),
  }));
  const digits = scope.once(code`twoDigits`, digitReader);
  const at = (place: number): Code => code`${digits}(value, ${place})`;
  const tests = [...ABSENT, IS_NAN[dialect], ...missing.map((each) => code`value === ${textLiteral(each, dialect)}`)];
  return {
    name,
    doc: code`Whole seconds from 1970, or NaN when missing. Text is read as it is written, whatever its zone, and a Date in UTC.`,
    parameters: [parameter(code`value`, code`string | Date | null | undefined`)],
    returns: code`number`,
    body: hoistVariables(
      scope,
      bodyOf([
        code`if (${join(tests, " || ")}) return NaN;`,
        code`${dialect === "module" ? "let" : "var"} seconds = typeof value === "object" ? Math.floor(value.getTime() / 1000) : NaN;`,
        code`if (typeof value !== "object") {`,
        code`  ${keyword(scope)} written = ${iso}.test(value);`,
        code`  ${keyword(scope)} year = written ? 100 * ${at(0)} + ${at(2)} : 0;`,
        code`  ${keyword(scope)} month = written ? ${at(5)} : 0;`,
        code`  ${keyword(scope)} second = written && value.charAt(16) === ":" ? ${at(17)} : 0;`,
        code`  ${keyword(scope)} midnight = month >= 1 && month <= 12 && ${at(8)} >= 1 ? Date.UTC(year, month - 1, ${at(8)}) : NaN;`,
        code`  ${keyword(scope)} exists = midnight < Date.UTC(year, month, 1) && ${at(11)} < 24 && ${at(14)} < 60 && second <= 60;`,
        code`  if (!exists) throw new Error("not a timestamp such as 2024-03-05T14:30:00: ".concat(value));`,
        code`  if (year >= 1000) seconds = midnight / 1000 + 3600 * ${at(11)} + 60 * ${at(14)} + Math.min(second, 59);`,
        code`}`,
        returnInRange(scope, "NaN"),
      ]),
    ),
  };
}

function monthCounter(scope: Scope, name: Code): FunctionDeclaration {
  const constant = keyword(scope);
  return {
    name,
    doc: code`The months from January of the year 0 to a timestamp.`,
    parameters: [parameter(code`seconds`, code`number`)],
    returns: code`number`,
    body: bodyOf([
      code`${constant} days = Math.floor(seconds / ${DAY}) + 719468;`,
      code`${constant} centuries = Math.floor((4 * days + 3) / 146097);`,
      code`${constant} inCentury = days - Math.floor((146097 * centuries) / 4);`,
      code`${constant} years = Math.floor((4 * inCentury + 3) / 1461);`,
      code`${constant} inYear = inCentury - Math.floor((1461 * years) / 4);`,
      code`return 12 * (100 * centuries + years) + Math.floor((5 * inYear + 2) / 153) + 2;`,
    ]),
  };
}

export function datePartReader(scope: Scope, name: Code, part: DatePart): FunctionDeclaration {
  const months = (): Code => code`${scope.once(code`monthCount`, (own) => monthCounter(scope, own))}(seconds)`;
  const value = {
    hour: () => code`Math.floor(seconds / 3600) - 24 * Math.floor(seconds / ${DAY})`,
    weekday: () => code`((Math.floor(seconds / ${DAY}) + 719162) % 7) + 1`,
    month: () => code`(${months()} % 12) + 1`,
    year: () => code`Math.floor(${months()} / 12)`,
  }[part];
  return {
    name,
    ...(part === "weekday" && { doc: code`Monday is 1, and Sunday is 7.` }),
    parameters: [parameter(code`seconds`, code`number`)],
    returns: code`number`,
    body: bodyOf([code`return ${value()};`]),
  };
}

/** The name of the function that gives a part of a timestamp. */
export function datePartName(scope: Scope, part: DatePart): Code {
  return scope.once(code`${part}Of`, (name) => datePartReader(scope, name, part));
}
