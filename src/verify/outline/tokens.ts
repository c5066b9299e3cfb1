// The tokens of C, JavaScript and languages like them, and the constants that they spell.

import { floatReading } from "../../maths.ts";

export type Constant = number | string | boolean | null;

const SKIPPED = /\/\*[\s\S]*?\*\/|\/\/.*|^[ \t]*#(?:\\\r?\n|.)*/;
const TOKEN =
  /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|0x[\da-f]+[ul]*|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?[ful]*|[\w$]+|[=!]==?|[<>+]=|->|&&|\|\||\?\?|\S/;
const SCANNER = new RegExp(`${SKIPPED.source}|(${TOKEN.source})`, "gim");

const WORDS = new Map<string, Constant>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["Infinity", Infinity],
  ["INFINITY", Infinity],
]);

export class Tokens {
  readonly list: string[] = [];
  /** For an opening bracket, where it closes. Otherwise the token's own place. */
  readonly ends: number[] = [];

  constructor(text: string) {
    const open: number[] = [];
    for (const [, token] of text.matchAll(SCANNER)) {
      if (!token) continue;
      const at = this.list.push(token) - 1;
      this.ends.push(at);
      if ("([{".includes(token)) open.push(at);
      else if (")]}".includes(token)) this.ends[open.pop() ?? at] = at;
    }
  }

  /** The first of the `wanted` tokens outside brackets, or the bracket that closes around `from`, or else `to`. */
  find(wanted: readonly string[], from: number, to = this.list.length): number {
    let at = from;
    while (at < to && !wanted.includes(this.list[at]) && !")]}".includes(this.list[at])) at = this.ends[at] + 1;
    return Math.min(at, to);
  }

  /** The value of a literal, or of arithmetic on literals. Anything else is NaN. */
  constant(from: number, to: number): Constant {
    const { list, ends } = this;
    if (from >= to) return Number.NaN;
    if (to === from + 1) return literalValue(list[from]);
    if (list[from] === "(" && ends[from] === to - 1) return this.constant(from + 1, to - 1);
    let [sum, product, operator, sign] = [-0, 1, "*", 1];
    for (let at = from; at < to; at = ends[at] + 1) {
      const token = list[at];
      if (token === "-" || token === "+") {
        if (!operator) [sum, product, operator] = [sum + product, 1, "*"];
        if (token === "-") sign = -sign;
      } else if (token === "*" || token === "/") operator = token;
      else {
        if (!operator || (ends[at] > at && token !== "(")) return Number.NaN;
        const factor = sign * Number(this.constant(at, ends[at] + 1));
        [product, operator, sign] = [operator === "*" ? product * factor : product / factor, "", 1];
      }
    }
    return sum + product;
  }

  /** The items of every `[...]` between two places. */
  items(from: number, to: number): Constant[] {
    const items: Constant[] = [];
    for (let at = from; at < to; at++) {
      if (this.list[at] !== "[") continue;
      for (const close = this.ends[at]; at + 1 < close; ) {
        const end = this.find([","], at + 1, close);
        items.push(this.constant(at + 1, end));
        at = end;
      }
    }
    return items;
  }

  /** Every different number and string. */
  literals(): (number | string)[] {
    const found = new Set<number | string>();
    this.list.forEach((token, at) => {
      const value = literalValue(token);
      if (typeof value === "string") found.add(value);
      else if (typeof value === "number" && !Number.isNaN(value)) found.add(this.list[at - 1] === "-" ? -value : value);
    });
    return [...found];
  }
}

function unescaped(sequence: string, escaped: string): string {
  if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return "bfnrt".includes(escaped) ? JSON.parse(`"${sequence}"`) : escaped;
}

/** NaN for a token that is no literal. A C float is the reading that it stands for. */
export function literalValue(token = ""): Constant {
  if (/^["']./.test(token)) return token.slice(1, -1).replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/g, unescaped);
  if (!/^\.?\d/.test(token)) return WORDS.has(token) ? (WORDS.get(token) as Constant) : Number.NaN;
  if (/^0x/i.test(token)) return Number.parseInt(token, 16);
  const value = Number.parseFloat(token);
  return /f$/i.test(token) ? floatReading(Math.fround(value)) : value;
}
