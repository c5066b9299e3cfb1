// Parses `--rule 'CONDITION -> ANSWER'`. What a value means depends on its column's kind, which rules.ts settles.

import { EspalierError, quote } from "../../error.ts";
import { MAX_CONDITIONS } from "../../model/rules.ts";
import { type Definition, mistakesIn } from "./parse-formula.ts";

/** A name, a formula or a value. */
export interface Operand {
  /** Without its quotes, if it is `quoted`. */
  readonly text: string;
  readonly quoted: boolean;
  /** Its place in the rule's text. */
  readonly at: number;
}

export type Order = "<" | "<=" | ">" | ">=";

export interface Comparison {
  readonly subject: Operand;
  readonly operator: Order | "in" | "not in" | "missing" | "present";
  readonly values: readonly Operand[];
}

export interface WrittenRule {
  readonly text: string;
  /** The rule holds where all the comparisons of some alternative do. */
  readonly alternatives: readonly (readonly Comparison[])[];
  /** The names in a closing `(a, b may be missing)`. */
  readonly mayBeMissing: readonly Operand[];
  readonly answer: Operand;
  /** A number for `part` is a place in the text. */
  readonly mistake: Definition["mistake"];
}

interface Token {
  readonly text: string;
  /** The same for each spelling of an operator. */
  readonly key: string;
  readonly at: number;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|'[^']*'|->|[<>=!]=|&&|\|\||(?:(?!->)[^\s(){},<>=!"&|])+|\S/gs;
const SPELLINGS = new Map(Object.entries({ "&&": "and", "||": "or", "=": "==" }));
const MIRRORED: Readonly<Record<Order, Order>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const OPERATORS = new Set([...Object.keys(MIRRORED), "==", "!=", "is", "in", "not"]);
const ENDS = new Set([...OPERATORS, "and", "or", "{", "}", "!"]);
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const MAX_DEPTH = 50;

const EXAMPLE = `Write it as in --rule 'temp > 90 and room == "lab" -> alarm'.`;
const GRAMMAR = "A condition has <, <=, >, >=, ==, !=, in {a, b}, not in {a, b}, is missing or is present.";

/** The number that an operand spells, or NaN. */
export function numberIn({ text }: Operand): number {
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) + 0 : Number.NaN;
}

/** Each of `first` joined with each of `second`. */
export function crossed<Item>(
  first: readonly (readonly Item[])[],
  second: readonly (readonly Item[])[],
  mistake: WrittenRule["mistake"],
): Item[][] {
  if (first.length * second.length > MAX_CONDITIONS)
    throw mistake(`it comes to more than the limit of ${MAX_CONDITIONS} conditions`);
  return first.flatMap((some) => second.map((others) => [...some, ...others]));
}

/** Reads some of a rule's tokens, from left to right. */
class Reader {
  private readonly text: string;
  private readonly tokens: readonly Token[];
  /** The place in `text` of whatever follows the tokens. */
  private readonly end: number;
  private readonly mistake: WrittenRule["mistake"];
  private next = 0;

  constructor(text: string, tokens: readonly Token[], end: number) {
    this.text = text;
    this.tokens = tokens;
    this.end = end;
    this.mistake = mistakesIn("--rule", text, 0);
  }

  private fail(problem: string, remedy?: string): never {
    throw this.mistake(problem, remedy, this.tokens[this.next]?.at ?? this.end);
  }

  private take(key: string): boolean {
    const found = this.tokens[this.next]?.key === key;
    if (found) this.next++;
    return found;
  }

  private expect(key: string, remedy?: string): void {
    if (!this.take(key)) this.fail(`${quote(key)} is needed here`, remedy);
  }

  /** `result`, if no token is left. */
  whole<Result>(result: Result, remedy: string): Result {
    const left = this.tokens[this.next];
    return left ? this.fail(`${quote(left.text)} is out of place`, remedy) : result;
  }

  /** The tokens up to the next of `ends`, or to a comma or a bracket that is not the operand's own. */
  operand(wanted: string, ends: ReadonlySet<string> = ENDS): Operand {
    const first = this.next;
    for (let depth = 0; this.next < this.tokens.length; this.next++) {
      const { key } = this.tokens[this.next];
      if (key === '"') this.fail("this quote is not closed");
      if (this.next > first && /^(AND|OR|IS|IN|NOT)$/.test(key))
        this.fail(
          `${quote(key)} is not a word of a condition`,
          "Write it in lower case, or put the whole name in quotes.",
        );
      if (ends.has(key) || (depth === 0 && (key === ")" || key === ","))) break;
      depth += Number(key === "(") - Number(key === ")");
    }
    if (this.next === first) this.fail(`${wanted} is needed here`, EXAMPLE);
    const [{ at }, last] = [this.tokens[first], this.tokens[this.next - 1]];
    const text = this.text.slice(at, last.at + last.text.length);
    if (last.at > at || !/^(["']).*\1$/s.test(text)) return { text: text.normalize(), quoted: false, at };
    try {
      return { text: (text[0] === "'" ? text.slice(1, -1) : JSON.parse(text)).normalize(), quoted: true, at };
    } catch {
      throw this.mistake("this text has an escape that JSON does not", "Write a backslash as \\\\.", at);
    }
  }

  list(wanted: string): Operand[] {
    const items = [this.operand(wanted)];
    while (this.take(",")) items.push(this.operand(wanted));
    return items;
  }

  private order(): Order | undefined {
    return (Object.keys(MIRRORED) as Order[]).find((key) => this.take(key));
  }

  /** One comparison, or the two of a range. */
  private comparisons(): Comparison[] {
    const subject = this.operand("a column");
    const order = this.order();
    if (order) {
      const second = this.operand("a number");
      if (subject.quoted || Number.isNaN(numberIn(subject))) return [{ subject, operator: order, values: [second] }];
      const first = { subject: second, operator: MIRRORED[order], values: [subject] };
      const operator = this.order();
      return operator ? [first, { subject: second, operator, values: [this.operand("a number")] }] : [first];
    }
    const equals = this.take("is") || this.take("==");
    const negated = this.take("not") || (!equals && this.take("!="));
    const operator = negated ? "not in" : "in";
    if (this.take("in")) {
      this.expect("{", 'Write a list as in {"hall", "lab"}.');
      const values = this.list("a value");
      this.expect("}");
      return [{ subject, operator, values }];
    }
    if (!equals && !negated) this.fail(`${quote(subject.text)} is compared with nothing`, GRAMMAR);
    if (this.take("missing")) return [{ subject, operator: negated ? "present" : "missing", values: [] }];
    if (this.take("present")) return [{ subject, operator: negated ? "missing" : "present", values: [] }];
    return [{ subject, operator, values: [this.operand("a value")] }];
  }

  /** Whether a bracket opens here that holds conditions, and not a part of a formula. */
  private opensGroup(): boolean {
    if (this.tokens[this.next]?.key !== "(") return false;
    for (let at = this.next + 1, depth = 1; depth > 0 && at < this.tokens.length; at++) {
      const { key } = this.tokens[at];
      if (OPERATORS.has(key)) return true;
      depth += Number(key === "(") - Number(key === ")");
    }
    return false;
  }

  private clause(depth: number): Comparison[][] {
    if (!this.opensGroup()) return [this.comparisons()];
    if (depth === MAX_DEPTH) this.fail(`brackets are nested more than ${MAX_DEPTH} deep`);
    this.expect("(");
    const group = this.alternatives(depth + 1);
    this.expect(")");
    return group;
  }

  alternatives(depth = 0): Comparison[][] {
    const found: Comparison[][] = [];
    do {
      let all = this.clause(depth);
      while (this.take("and")) all = crossed(all, this.clause(depth), this.mistake);
      found.push(...all);
    } while (this.take("or"));
    return found;
  }
}

/** The place of the bracket that opens a closing `(a, b may be missing)`, or else the end of `keys`. */
function noteStart(keys: readonly string[]): number {
  if (keys.slice(-4).join(" ") !== "may be missing )") return keys.length;
  let depth = 0;
  const start = keys.findLastIndex((key) => {
    depth += Number(key === ")") - Number(key === "(");
    return depth === 0;
  });
  return start > 0 ? start : keys.length;
}

export function parseRule(text: string): WrittenRule {
  const tokens = [...text.matchAll(TOKEN)].map(
    ({ 0: token, index }): Token => ({ text: token, key: SPELLINGS.get(token) ?? token, at: index }),
  );
  const keys = tokens.map(({ key }) => key);
  const arrow = keys.indexOf("->");
  if (arrow < 0) throw new EspalierError(`--rule ${quote(text)} has no -> before a prediction.`, { remedy: EXAMPLE });
  const reader = (from: number, to: number): Reader =>
    new Reader(text, tokens.slice(from, to), tokens[to]?.at ?? text.length);
  const end = noteStart(keys.slice(0, arrow));
  const [conditions, note, answer] = [reader(0, end), reader(end + 1, arrow - 4), reader(arrow + 1, tokens.length)];
  return {
    text,
    alternatives: conditions.whole(conditions.alternatives(), "Join conditions with and or with or."),
    mayBeMissing: end < arrow ? note.whole(note.list("a column"), "Put commas between the names.") : [],
    answer: answer.whole(answer.operand("a prediction", new Set(["->"])), "Give each rule a --rule of its own."),
    mistake: mistakesIn("--rule", text, 0),
  };
}
