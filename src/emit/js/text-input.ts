// `--input text`: the functions that read a row of raw strings as the table reader does, by the patterns that it uses.

import { inputsRead } from "../../model/features.ts";
import type { CategoryInput, Input, Model } from "../../model/model.ts";
import {
  AMOUNT,
  BOOLEAN,
  byRoughSpelling,
  COMPACT_DATE,
  canonical,
  FALSE,
  INFINITE,
  MONTHS,
  NAME_RESPELLINGS,
  NO_VALUE,
  NOT_PLAIN,
  NUMERAL,
  PANDAS_MISSING,
  RESPELLINGS,
  SIGNS,
  SPACES_AND_STOPS,
  TIMESTAMP,
  TRUE,
  UNIT_RESPELLINGS,
  usualUnit,
  WIDE,
  WITH_COMMA,
  WITH_POINT,
} from "../../spelling.ts";
import { type Code, code, join, trusted } from "../code.ts";
import { returnInRange } from "./calendar.ts";
import { listLiteral, plainName, textLiteral } from "./literals.ts";
import { bodyOf, type FunctionDeclaration, parameter, type Scope, unused } from "./scope.ts";

function pattern(expression: RegExp): Code {
  return trusted(String(expression));
}

const ROW = [parameter(code`row`, code`object`), parameter(code`column`, code`string`)];
const CODES = parameter(code`codes`, code`readonly string[]`);
const MARKS = [parameter(code`mark`, code`string`), parameter(code`grouped`, code`boolean`)];

function refusal(problem: Code): Code {
  return code`throw new Error(\`\${JSON.stringify(text)} in \${JSON.stringify(column)} ${problem}\`);`;
}

const PANDAS_WORD = new RegExp(`^(${PANDAS_MISSING.join("|").replaceAll(".", "\\.")})$`);

function returnIfMissing(imported: boolean): Code {
  const pandas = imported && code` || ${pattern(PANDAS_WORD)}.test(text)`;
  return code`if (text === "" || text === "?" || codes.includes(text) || ${pattern(NO_VALUE)}.test(text)${pandas}) return null;`;
}

/** An expression for the name in `text`, with underscores for spaces. */
function underscored(text: Code): Code {
  return NAME_RESPELLINGS.reduce(
    (each, [from, to]) => code`${each}.replace(${pattern(from)}, ${textLiteral(to, "module")})`,
    text,
  );
}

export type CellReader = "textCell" | "amountCell" | `${Input["kind"]}Cell`;

/** Each reader's declaration, given its name, that of `textCell`, whether the model is imported, and a way to name any other. */
const CELL_READERS: Readonly<
  Record<
    CellReader,
    (name: Code, text: Code, imported: boolean, reader: (wanted: CellReader) => Code) => FunctionDeclaration
  >
> = {
  textCell: (name, _text, imported) => ({
    name,
    doc: code`A cell without the space around it. A column's name may be in any letter case, and an absent cell is empty.`,
    parameters: ROW,
    returns: code`string`,
    body: bodyOf([
      code`const keys = Object.keys(row);`,
      code`const folded = column.toLowerCase();`,
      code`const key = keys.includes(column) ? column : keys.find((each) => each.trim().normalize().toLowerCase() === folded)${imported && code` ?? keys.find((each) => ${underscored(code`each.normalize().toLowerCase()`)} === ${underscored(code`folded`)})`};`,
      code`const cell = key === undefined ? "" : String(Reflect.get(row, key) ?? "");`,
      code`return cell.trim().normalize().replace(/\\r\\n?/g, "\\n");`,
    ]),
  }),
  numberCell: (name, text, imported) => ({
    name,
    doc: code`A cell as a number. \`mark\` is the decimal mark of the training table, which may have \`grouped\` thousands.`,
    parameters: [...ROW, CODES, ...MARKS],
    returns: code`number | null`,
    body: bodyOf([
      code`const text = ${text}(row, column);`,
      returnIfMissing(imported),
      ...(imported ? [code`if (${pattern(BOOLEAN)}.test(text)) return text.toLowerCase() === "true" ? 1 : 0;`] : []),
      code`const plain = text.replace(/^−/, "-");`,
      code`if (${pattern(INFINITE)}.test(plain)) return plain.startsWith("-") ? -Infinity : Infinity;`,
      code`const withPoint = ${pattern(WITH_POINT)};`,
      code`const withComma = ${pattern(WITH_COMMA)};`,
      code`const byPoint = withPoint.test(plain) ? Number(plain.replace(/[\\s'’,]/g, "")) : null;`,
      code`const byComma = withComma.test(plain) ? Number(plain.replace(/[\\s'’.]/g, "").replace(",", ".")) : null;`,
      code`if (byPoint === null && byComma === null) ${refusal(code`is not a number`)}`,
      code`if (byPoint === null || byComma === null || byPoint === byComma) return byPoint ?? byComma;`,
      code`if (!grouped && !plain.includes(mark)) ${refusal(code`can be read in two ways`)}`,
      code`return mark === "." ? byPoint : byComma;`,
    ]),
  }),
  amountCell: (name, text, imported, reader) => ({
    name,
    doc: code`A cell as a number, bare or with the training table's \`unit\`. That table may have had a \`dash\` for zero.`,
    parameters: [...ROW, CODES, ...MARKS, parameter(code`unit`, code`string`), parameter(code`dash`, code`boolean`)],
    returns: code`number | null`,
    body: bodyOf([
      code`const text = ${text}(row, column);`,
      returnIfMissing(imported),
      code`const narrow = text.replace(${pattern(WIDE)}, (wide) => wide.normalize("NFKC")).replace(/−/g, "-").replace(/\\s+/g, " ");`,
      code`const amount = ${pattern(AMOUNT)}.exec(narrow);`,
      code`if (!amount || ${pattern(INFINITE)}.test(narrow)) return ${reader("numberCell")}(row, column, codes, mark, grouped);`,
      code`const [, first = "", prefix = "", second = "", digits = "", third = "", suffix = "", fourth = ""] = amount;`,
      code`const signs = first + second + third + fourth;`,
      code`const own = (prefix + suffix)`,
      ...UNIT_RESPELLINGS.map(
        ([from, to], at, { length }) =>
          code`  .replace(${pattern(from)}, ${textLiteral(to, "module")})${trusted(at === length - 1 ? ";" : "")}`,
      ),
      code`if (own !== "" && own !== unit) ${refusal(code`has another unit than the model`)}`,
      code`if (!/\\d/.test(digits) && signs === "" && (own === "" ? dash : /\\p{Sc}|^[A-Z]{3}$/u.test(own))) return 0;`,
      code`if (!${pattern(SIGNS)}.test(signs)) ${refusal(code`is not a number`)}`,
      code`const bare = /[-(]/.test(signs) ? \`-\${digits}\` : digits;`,
      code`const number = ${reader("numberCell")}({ [column]: bare }, column, codes, mark, grouped);`,
      code`if (unit === "%" && own === "" && number && Math.abs(number) < 1) ${refusal(code`may be a fraction of 1 or of 100`)}`,
      code`return number;`,
    ]),
  }),
  booleanCell: (name, text, imported) => ({
    name,
    doc: code`A cell as true or false.`,
    parameters: [...ROW, CODES],
    returns: code`boolean | null`,
    body: bodyOf([
      code`const text = ${text}(row, column);`,
      returnIfMissing(imported),
      code`if (${pattern(TRUE)}.test(text)) return true;`,
      code`if (${pattern(FALSE)}.test(text)) return false;`,
      code`if (codes.includes(String(Number(text.replace(",", "."))))) return null;`,
      refusal(code`is neither true nor false`),
    ]),
  }),
  timestampCell: (name, text, imported) => ({
    name,
    doc: code`A cell as whole seconds from 1970. \`order\` is that of the training table's dates, for one such as 01/02/03.`,
    parameters: [...ROW, CODES, parameter(code`order`, code`string`)],
    returns: code`number | null`,
    body: bodyOf([
      code`const text = ${text}(row, column);`,
      returnIfMissing(imported),
      code`const number = ${pattern(NUMERAL)}.test(text) ? Number(text.replace(",", ".")) : null;`,
      code`if (number !== null && codes.includes(String(number))) return null;`,
      code`const compact = ${pattern(COMPACT_DATE)}.test(String(number));`,
      code`let seconds = number === null ? NaN : Math.floor(number / (number < 1e11 ? 1 : number < 1e14 ? 1e3 : number < 1e17 ? 1e6 : 1e9));`,
      code`if (number !== null && number < 1e4) ${refusal(code`is not a timestamp`)}`,
      code`if (number !== null && number < 1e5) seconds = Math.round((number - 25569) * 86400);`,
      code`if (number === null || compact) {`,
      code`  const form = ${pattern(TIMESTAMP)};`,
      code`  const usual = text`,
      ...RESPELLINGS.map(([from, to]) => code`    .replace(${pattern(from)}, ${textLiteral(to, "module")})`),
      code`    .trim();`,
      code`  const fields = compact ? /(....)(..)(..)(..)?(..)?(..)?/.exec(String(number)) : (form.exec(order === "hms" ? text.replace(/\\./g, ":") : text) ?? form.exec(usual));`,
      code`  const [, first = order === "hms" ? "1970" : "", second = "1", third = first.length === 4 ? "1" : "", hour = "0", minute = "0", last = "0", half] = fields ?? [];`,
      code`  const own = /^\\d{4}$/.test(first) ? "ymd" : /\\D/.test(first) ? "mdy" : /\\D/.test(second) ? "dmy" : order;`,
      code`  const [year = "", month = "", day] = [..."ymd"].map((letter) => [first, second, third][own.indexOf(letter)]);`,
      code`  const century = year.length === 4 ? 0 : year.length !== 2 ? NaN : Number(year) < 69 ? 2000 : 1900;`,
      code`  const months = /\\D/.test(month) ? ${trusted(JSON.stringify(MONTHS))}.indexOf(month.slice(0, 3).toLowerCase()) : Number(month) - 1;`,
      code`  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);`,
      code`  const date = new Date(0);`,
      code`  date.setUTCFullYear(century + Number(year), months, Number(day));`,
      code`  const exists = date.getUTCMonth() === months && hours < 24 && Number(minute) < 60 && Number(last) <= 60;`,
      code`  if (!fields || !exists) ${refusal(code`is not a timestamp`)}`,
      code`  seconds = date.getTime() / 1000 + 3600 * hours + 60 * Number(minute) + Math.min(Number(last), 59);`,
      code`}`,
      returnInRange({ dialect: "module" }, "null"),
    ]),
  }),
  categoryCell: (name, text, imported) => ({
    name,
    doc: code`A cell as the training table spelled it: 1.0 is the category 1, and RED is the category Red.`,
    parameters: [...ROW, { ...parameter(code`spellings`, code`ReadonlyMap<string, string>`), optional: true }],
    returns: code`string${imported && " | null"}`,
    body: bodyOf([
      code`const text = ${text}(row, column);`,
      ...(imported
        ? [code`if (${pattern(PANDAS_WORD)}.test(text) && spellings?.get(text)?.trim() !== text) return null;`]
        : []),
      code`const numeral = ${pattern(NUMERAL)}.test(text) && !${pattern(NOT_PLAIN)}.test(text);`,
      code`const word = ${pattern(BOOLEAN)}.test(text) ? text.toLowerCase() : text;`,
      code`const usual = numeral ? String(Number(text.replace(",", "."))) : word;`,
      code`const rough = text.normalize("NFKC").toLowerCase().replace(/\\s+/g, " ").replace(${pattern(SPACES_AND_STOPS)}, "");`,
      code`return spellings?.get(text) ?? spellings?.get(usual) ?? spellings?.get(rough) ?? usual;`,
    ]),
  }),
};

/** Each category under its rough spelling. One that is not spelled canonically is also under that spelling and its own. */
function otherSpellings({ categories, missingCodes, imported }: CategoryInput): [string, string][] {
  const listed = new Set(categories);
  const unusual = categories.filter((category) => canonical(category) !== category);
  const meant = unusual.flatMap((category): [string, string][] =>
    listed.has(canonical(category)) ? [] : [[canonical(category), category]],
  );
  return [
    ...new Map([
      ...byRoughSpelling(categories, missingCodes),
      ...meant,
      ...[...unusual, ...(imported ? PANDAS_MISSING.filter((word) => listed.has(word)) : [])].map(
        (category): [string, string] => [category, category],
      ),
    ]),
  ];
}

function cellArguments(scope: Scope, input: Input, variable: Code): Code[] {
  const text = (each: string): Code => textLiteral(each, "module");
  if (input.kind === "category") {
    const pairs = otherSpellings(input).map((pair) => code`[${join(pair.map(text), ", ")}]`);
    if (pairs.length === 0) return [];
    const declared = { type: code`ReadonlyMap<string, string>`, maker: code`new Map`, value: listLiteral(pairs) };
    return [scope.once(code`${variable}Spellings`, (name) => ({ name, ...declared }))];
  }
  const codes = code`[${join([...new Set(input.missingCodes?.flatMap((each) => [each, canonical(each)]))].map(text), ", ")}]`;
  if (input.kind === "timestamp") return [codes, text(input.order ?? "")];
  if (input.kind === "boolean") return [codes];
  const flag = (set?: true): Code => code`${set ? "true" : "false"}`;
  const amounts = input.unit === undefined ? [] : [text(usualUnit(input.unit)), flag(input.dash)];
  return [codes, text(input.decimal ?? "."), flag(input.grouped), ...amounts];
}

/** Declares the function from a row of text to the readings that the trees test, and returns its name. */
export function declareRowParser(scope: Scope, model: Model): Code {
  const name = scope.name(code`parseRow`);
  const at = scope.internals.length;
  const imported = model.inputs.some((input) => input.imported);
  const reader = (wanted: CellReader): Code =>
    scope.once(code`${wanted}`, (given) =>
      CELL_READERS[wanted](given, wanted === "textCell" ? given : reader("textCell"), imported, reader),
    );
  const fields = inputsRead(model).map((index) => {
    const input = model.inputs[index];
    const column = textLiteral(input.name, "module");
    const key = input.name === "__proto__" ? code`[${column}]` : (plainName(input.name) ?? column);
    const values = [code`row`, column, ...cellArguments(scope, input, scope.variables[index])];
    const kind = input.kind === "number" && input.unit !== undefined ? "amount" : input.kind;
    return code`  ${key}: ${reader(`${kind}Cell`)}(${join(values, ", ")}),`;
  });
  scope.internals.splice(at, 0, {
    name,
    parameters: [parameter(code`row`, code`Input`)],
    returns: code`Reading`,
    body: bodyOf([...(fields.length === 0 ? unused(scope, code`row`) : []), code`return {`, ...fields, code`};`]),
  });
  return name;
}
