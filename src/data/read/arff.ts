// ARFF, as Weka and ST's tools write it.

import { EspalierError, quote } from "../../error.ts";
import { counted } from "../../text.ts";
import { tableOfLists } from "../records.ts";
import type { Table } from "../table.ts";
import { checkText } from "./bytes.ts";
import type { LineSource } from "./record-lines.ts";

interface Attribute {
  readonly name: string;
  readonly nominal: boolean;
  /** What a sparse row means by leaving it out. */
  readonly zero: string;
}

/** A quoted value, a mark, a comment, a bare value, or a quote that is never closed. */
const TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[,{}]|%.*|[^\s,{}'"][^\s,{}]*|['"]/g;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

function tokensOf(line: string): string[] {
  return (line.match(TOKEN) ?? []).filter((token) => token[0] !== "%");
}

function unquoted(token: string): string {
  return /^['"]/.test(token) ? token.slice(1, -1).replace(/\\(.)/g, (_, each) => ESCAPES[each] ?? each) : token;
}

/** The values between commas. Without any comma, spaces part them. */
function valuesOf(tokens: readonly string[]): string[] {
  if (!tokens.includes(",")) return tokens.map(unquoted);
  const values = [""];
  for (const token of tokens) {
    if (token === ",") values.push("");
    else values[values.length - 1] += (values.at(-1) ? " " : "") + unquoted(token);
  }
  return values;
}

function attributeOf([, name, type, ...rest]: readonly string[], file: string, line: number): Attribute {
  if (type === undefined || /^relational$/i.test(type)) {
    const problem = type ? "ARFF's relational attributes are not read." : "this ARFF attribute has no type.";
    throw new EspalierError(problem, { file, line, remedy: "Make it numeric, nominal, a string or a date." });
  }
  const nominal = type === "{";
  return {
    name: unquoted(name),
    nominal,
    zero: nominal ? valuesOf(rest.slice(0, -1))[0] : /^(string|date)$/i.test(type) ? "" : "0",
  };
}

/** A row's cells, or what is wrong with it. */
function rowOf(tokens: readonly string[], attributes: readonly Attribute[]): string[] | string {
  if (tokens.includes("'") || tokens.includes('"')) return "a quote is never closed.";
  if (tokens[0] !== "{") {
    const cells = valuesOf(tokens);
    if (cells.length === attributes.length + 1 && cells.at(-1) === "") cells.pop();
    if (cells.length === attributes.length) return cells;
    return `the row has ${counted(cells.length, "cell")} for ${counted(attributes.length, "ARFF attribute")}.`;
  }
  if (tokens.at(-1) !== "}") return "the sparse row is never closed.";
  const cells = attributes.map(({ zero }) => zero);
  const pairs = tokens.slice(1, -1).filter((token) => token !== ",");
  for (let at = 0; at < pairs.length; at += 2) {
    if (!/^\d+$/.test(pairs[at]) || Number(pairs[at]) >= cells.length || at + 1 === pairs.length) {
      return `${quote(pairs[at])} in a sparse row is not an attribute's index before a value.`;
    }
    cells[Number(pairs[at])] = unquoted(pairs[at + 1]);
  }
  return cells;
}

export async function* readArff(source: LineSource): AsyncIterable<Table> {
  const { blocks, file, na, verbatim, bad } = source;
  const attributes: Attribute[] = [];
  const tableOf = (rows: readonly string[][], lines: readonly number[]): Table => {
    const table = tableOfLists(
      attributes.map(({ name }, at) => [name, rows.map((cells) => cells[at])]),
      { file, na, verbatim },
    );
    const columns = table.columns.map((cells, at) => (attributes[at].nominal ? { ...cells, strings: true } : cells));
    return { ...table, columns, lines: Uint32Array.from(lines), na };
  };
  let { above } = source;
  let begun = false;
  let count = 0;
  for await (const block of blocks) {
    checkText(block, file, above);
    const texts = block.toString().split(/\r\n?|\n/);
    const rows: string[][] = [];
    const lines: number[] = [];
    for (const [index, text] of texts.entries()) {
      const [tokens, line] = [tokensOf(text), above + index + 1];
      if (tokens.length === 0) continue;
      if (!begun) {
        if (/^@attribute$/i.test(tokens[0])) attributes.push(attributeOf(tokens, file, line));
        begun = /^@data$/i.test(tokens[0]);
        continue;
      }
      if (tokens.lastIndexOf("{") > 0) {
        const remedy = "Put the weights in an attribute, and name it with --weight.";
        throw new EspalierError("ARFF's weights in braces are not read.", { file, line, remedy });
      }
      const row = rowOf(tokens, attributes);
      if (typeof row === "string") bad.reject(line, row);
      else {
        rows.push(row);
        lines.push(line);
      }
    }
    above += texts.length - 1;
    count += rows.length;
    if (begun) yield tableOf(rows, lines);
  }
  if (!begun) throw new EspalierError("this ARFF file has no @data line.", { file });
  const notices = bad.notices(count);
  if (notices.length > 0) yield { ...tableOf([], []), notices };
}
