// Numbers that are exact in CPython, and in MicroPython with doubles or with singles. MicroPython reads a decimal by
// dividing its digits by a power of ten, so only a short one is sure to come out right. The rest are given as bits.

import { type Code, code, indent, lines, trusted } from "../code.ts";

/** The digits and the power of ten that are still exact in a float, and in a double. */
const EXACT = { single: { digits: 2 ** 24, places: 9 }, double: { digits: 1e15, places: 22 } };

export const TABLE: Code = code`_N`;

/** Whether a quotient may change when it is first rounded to a long double, as it is on x86. */
function roundsTwice(digits: number, places: number): boolean {
  const bits = ((BigInt(digits) << 160n) / 10n ** BigInt(places)).toString(2);
  return /^(10{10}|01{10})$/.test(bits.slice(53, 64));
}

function isShort(value: number, limits: typeof EXACT.single): boolean {
  if (Number.isInteger(value)) return Math.abs(value) <= limits.digits;
  const [mantissa, exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const places = digits.length - 1 - Number(exponent);
  return Number(digits) <= limits.digits && places <= limits.places && !roundsTwice(Number(digits), places);
}

/** A finite float, which MicroPython may read a few units off in the last place. */
export function floatLiteral(value: number): Code {
  return trusted(String(value).replace(/^-?\d+$/, "$&.0"));
}

function unpacked(values: readonly number[], kind: "d" | "f"): Code {
  const size = kind === "d" ? 8 : 4;
  const bytes = Buffer.alloc(size * values.length);
  for (const [at, value] of values.entries()) bytes[kind === "d" ? "writeDoubleBE" : "writeFloatBE"](value, size * at);
  const rows = (bytes.toString("base64").match(/.{1,96}/g) ?? []).map((row) => code`"${trusted(row)}"`);
  return code`${TABLE} = unpack(">${values.length}${kind}", a2b_base64(\n${indent(lines(rows), 4)}\n))`;
}

export class Numbers {
  private readonly places = new Map<string, number>();
  private readonly doubles: number[] = [];
  private readonly singles: number[] = [];
  private readonly needsDoubles: boolean;

  constructor(needsDoubles: boolean) {
    this.needsDoubles = needsDoubles;
  }

  /** An expression for the finite `value`, which is `single` where floats have single precision. */
  exact(value: number, single = Math.fround(value)): Code {
    const there = this.needsDoubles ? Math.fround(value) : single;
    const limits = this.needsDoubles ? EXACT.double : EXACT.single;
    if (there === Math.fround(value) && isShort(value, limits)) return floatLiteral(value);
    const key = `${value} ${there}`;
    if (!this.places.has(key)) {
      this.places.set(key, this.doubles.push(value) - 1);
      this.singles.push(there);
    }
    return code`${TABLE}[${this.places.get(key)}]`;
  }

  /** The statement that fills the table, if any number is in it. `isSingle` gives the test for single precision. */
  table(isSingle: () => Code): Code | undefined {
    const { doubles, singles } = this;
    if (doubles.length === 0) return undefined;
    const alike = doubles.every((value, at) => Math.fround(value) === singles[at]);
    return lines([
      code`# Numbers that MicroPython could misread as decimals.`,
      unpacked(doubles, "d"),
      !alike && code`if ${isSingle()}:\n${indent(unpacked(singles, "f"), 4)}`,
    ]);
  }
}
