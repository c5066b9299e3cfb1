// The small functions that generated Python may call. The calendar's arithmetic is that of src/calendar.ts.

import { DAY } from "../../calendar.ts";
import { SHORT } from "../../model/stream/statistics.ts";
import { TERM_RANGE } from "../../model/sums.ts";
import { type Code, code } from "../code.ts";
import { WHOLE_FLOATS } from "../program/formulas.ts";

/** What a file may import, with the module that it comes from, in the order of their lines. */
export const IMPORTS = {
  array: "array",
  a2b_base64: "binascii",
  exp: "math",
  floor: "math",
  isfinite: "math",
  isnan: "math",
  log: "math",
  sqrt: "math",
  match: "re",
  unpack: "struct",
} as const;

export type Import = keyof typeof IMPORTS;

export type Constant = "_NAN" | "_INF" | "_SINGLE";

export const CONSTANTS: Readonly<Record<Constant, () => Code>> = {
  _NAN: () => code`_NAN = float("nan")`,
  _INF: () => code`_INF = float("inf")`,
  _SINGLE: () => code`_SINGLE = int(float(${WHOLE_FLOATS + 1})) != ${WHOLE_FLOATS + 1}`,
};

export type Helper =
  | `_${"number" | "category" | "truth" | "seconds" | "months" | "hour" | "weekday" | "month" | "year"}`
  | `_${"float" | "f32" | "finite" | "divide" | "sqrt" | "min" | "max" | "whole" | "quantise" | "sample" | "sigmoid"}`;

/** Declares a name in the file, and returns it. */
export type Use = (name: Import | Constant | Helper) => Code;

export function helperDefinitions(use: Use): Record<Helper, () => Code> {
  const absent = (): Code => code`value is None or (isinstance(value, float) and ${use("isnan")}(value))`;
  return {
    _number: () => code`def _number(value, codes):
    """A number, or NaN when it is missing or is a code that means missing."""
    return ${use("_NAN")} if value is None or value in codes else value`,

    _category: () => code`def _category(value, missing):
    """A category as text, or None when it is missing."""
    if not isinstance(value, str):
        if ${absent()}:
            return None
        if isinstance(value, float) and value % 1 == 0:
            value = int(value)
        value = str(value).lower()
    return None if value in missing else value`,

    _truth: () => code`def _truth(value):
    """True or False, or None when the value is missing."""
    if isinstance(value, str):
        value = value.lower()
    if value in (1, "true", "1"):
        return True
    return False if value in (0, "false", "0") else None`,

    _seconds: () => code`def _seconds(value, missing):
    """Whole seconds from 1970, or NaN when missing. The clock is read as it stands, whatever its zone."""
    if ${absent()} or value in missing:
        return ${use("_NAN")}
    fields = (0, 0, 0, 0, 0, 0)
    if isinstance(value, tuple):
        fields = value[:6]
    elif not isinstance(value, str):
        fields = value.timetuple()[:6]
    elif ${use("match")}(r"\\d\\d\\d\\d-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d)?([.,]\\d+)? ?(Z|UTC|[-+][0-9:]+)?)?$", value):
        clock = [value[11:13], value[14:16], value[17:19] if value[16:17] == ":" else ""]
        fields = [int(digits or "0") for digits in value[:10].split("-") + clock]
    year, month, day, hour, minute, second = fields
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    length = 28 + leap if month == 2 else 30 + (month + month // 8) % 2
    if not (1 <= month <= 12 and 1 <= day <= length and hour < 24 and minute < 60 and second <= 60):
        raise ValueError("not a timestamp such as 2024-03-05T14:30:00: " + str(value))
    if not 1000 <= year <= 9999:
        return _NAN
    years = year if month > 2 else year - 1
    days = 365 * years + years // 4 - years // 100 + years // 400
    days += (153 * ((month + 9) % 12) + 2) // 5 + day - 719469
    return days * ${DAY} + hour * 3600 + minute * 60 + min(second, 59)`,

    _months: () => code`def _months(seconds):
    """The months from January of the year 0 to a timestamp."""
    days = seconds // ${DAY} + 719468
    centuries = (4 * days + 3) // 146097
    in_century = days - 146097 * centuries // 4
    years = (4 * in_century + 3) // 1461
    in_year = in_century - 1461 * years // 4
    return 12 * (100 * centuries + years) + (5 * in_year + 2) // 153 + 2`,

    _hour: () => code`def _hour(seconds):
    return seconds // 3600 % 24`,

    _weekday: () => code`def _weekday(seconds):
    """Monday is 1, and Sunday is 7."""
    return (seconds // ${DAY} + 719162) % 7 + 1`,

    _month: () => code`def _month(seconds):
    return ${use("_months")}(seconds) % 12 + 1`,

    _year: () => code`def _year(seconds):
    return ${use("_months")}(seconds) // 12`,

    _float: () => code`def _float(x):
    """The nearest 32-bit float."""
    return float(x) if ${use("_SINGLE")} else ${use("array")}("f", (x,))[0]`,

    _f32: () => code`def _f32(x):
    """A number as a 32-bit float. It is missing unless it is finite."""
    x = ${use("_NAN")} if x is None else ${use("_float")}(x)
    return x if ${use("isfinite")}(x) else _NAN`,

    _finite: () => code`def _finite(x):
    """One step of a formula. It is missing unless it is finite."""
    return float(x) if x is not None and ${use("isfinite")}(x) else ${use("_NAN")}`,

    _divide: () => code`def _divide(a, b):
    return a / b if b else ${use("_NAN")}`,

    _sqrt: () => code`def _sqrt(x):
    return ${use("sqrt")}(x) if x >= 0 else ${use("_NAN")}`,

    _min: () => code`def _min(a, b):
    return a if a < b or ${use("isnan")}(a) else b`,

    _max: () => code`def _max(a, b):
    return a if a > b or ${use("isnan")}(a) else b`,

    _whole: () => code`def _whole(x, scale, centre, most):
    """floor(x * scale) - centre, clamped, even where the product overflows or underflows."""
    scaled = x * scale
    if not ${use("isfinite")}(scaled):
        return most if x > 0 else -most - 1
    whole = ${use("floor")}(scaled) if scaled else -int(x < 0)
    return max(-most - 1, min(most, whole - centre))`,

    _quantise: () => code`def _quantise(x, scale, centre):
    """A reading as a small whole number, which is 0 when it is missing."""
    x = ${use("_f32")}(x)
    return 0 if ${use("isnan")}(x) else ${use("_whole")}(x, scale, centre, ${TERM_RANGE[1]})`,

    _sample: () => code`def _sample(x, scale, centre, last):
    """A sample as a 16-bit whole number. One that is missing repeats the last."""
    x = ${use("_f32")}(x)
    return last if ${use("isnan")}(x) else ${use("_whole")}(x, scale, centre, ${SHORT[1]})`,

    _sigmoid: () => code`def _sigmoid(score):
    power = ${use("exp")}(-abs(score))
    return (1 if score >= 0 else power) / (1 + power)`,
  };
}
