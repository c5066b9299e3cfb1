// The names and top-level statements of one Python file, as its functions are printed.

import type { Label, Model } from "../../model/model.ts";
import { type Code, code, join, lines } from "../code.ts";
import { Helpers } from "../helpers.ts";
import { distinctIdentifiers, nameGiver } from "../identifiers.ts";
import { CONSTANTS, type Constant, type Helper, helperDefinitions, IMPORTS, type Import, type Use } from "./helpers.ts";
import { Numbers } from "./numbers.ts";
import { precisionCheck } from "./precision.ts";
import { textLiteral } from "./syntax.ts";

/** Keywords, the names that a function with a column's variable also uses, and those that linters call ambiguous. */
const RESERVED = `False None True and as assert async await break class continue def del elif else except finally for
  from global if import in is lambda nonlocal not or pass raise return try while with yield abs max min range const
  KeyError TypeError row values total totals tree output start label predict probabilities l I O`
  .split(/\s+/)
  .concat(Object.keys(IMPORTS));

/** Per feature, the name of a variable for its value. */
export function featureVariables({ features }: Pick<Model, "features">): Code[] {
  return distinctIdentifiers(
    features.map(({ name }) => name),
    "column",
    RESERVED,
  );
}

export interface File {
  readonly use: Use;
  /** An expression for exactly `value`, or for `single` where floats have single precision. */
  number(value: number, single?: number): Code;
  label(label: Label): Code;
  /** An unused top-level name. */
  name(wanted: Code): Code;
  /** The name of a constant, of which the file has one for each `value`. */
  constant(wanted: Code, value: Code): Code;
  /** The private functions, and the constants that name them. */
  readonly internals: Code[];
  /** The whole file after its heading, given its public constants and functions. */
  text(constants: readonly Code[], functions: readonly Code[]): Code;
}

function importLines(used: ReadonlySet<string>): Code[] {
  const names = (Object.keys(IMPORTS) as Import[]).filter((name) => used.has(name));
  return [...new Set(names.map((name) => IMPORTS[name]))].map((module) => {
    const own = names.filter((name) => IMPORTS[name] === module);
    return code`from ${module} import ${join(own, ", ")}`;
  });
}

/** `needsDoubles` is the message for a MicroPython with singles, if the model cannot be exact there. */
export function openFile(needsDoubles: string | undefined): File {
  const used = new Set<string>();
  const use: Use = (name) => {
    used.add(name);
    if (name in CONSTANTS) specials.use(name as Constant);
    else if (!(name in IMPORTS)) helpers.use(name as Helper);
    return code`${name}`;
  };
  const specials = new Helpers(CONSTANTS);
  const helpers = new Helpers(helperDefinitions(use));
  const numbers = new Numbers(needsDoubles !== undefined);
  const number: File["number"] = (value, single) =>
    Number.isFinite(value) ? numbers.exact(value, single) : code`${value < 0 && "-"}${use("_INF")}`;
  const name = nameGiver();
  const named = new Map<Code, Code>();
  const internals: Code[] = [];
  return {
    use,
    number,
    name,
    internals,
    label(label) {
      if (typeof label === "boolean") return code`${label ? "True" : "False"}`;
      return typeof label === "string"
        ? textLiteral(label)
        : Number.isSafeInteger(label)
          ? code`${label}`
          : number(label);
    },
    constant(wanted, value) {
      if (!named.has(value)) named.set(value, name(wanted));
      return named.get(value) as Code;
    },
    text(constants, functions) {
      const table = numbers.table(() => use("_SINGLE"));
      if (table) used.add("unpack").add("a2b_base64");
      const opening = [
        lines(importLines(used)),
        precisionCheck(needsDoubles),
        lines(specials.used()),
        table,
        lines(constants),
        lines([...named].map(([value, own]) => code`${own} = ${value}`)),
      ].filter(Boolean);
      return code`${join([join(opening, "\n\n"), ...functions, ...internals, ...helpers.used()], "\n\n\n")}\n`;
    },
  };
}

/** How the functions of a file are given a row. */
export interface Scope extends File {
  readonly model: Pick<Model, "inputs" | "features" | "labels">;
  readonly array: boolean;
  /** The parameter that holds the inputs. */
  readonly row: Code;
  readonly variables: readonly Code[];
  /** Per feature, whether it is always an integer or NaN. */
  readonly whole: readonly boolean[];
  /** Whether the row is a stream's window, in which nothing is missing. */
  readonly window: boolean;
}
