// A Python module respelled with braces, so that the reader of JavaScript finds its trees and literals.

import { TABLE } from "../../emit/python/numbers.ts";

const STRING_OR_COMMENT = /""".*"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;
const WORDS: Readonly<Record<string, string>> = { True: "true", False: "false", None: "null", _INF: "Infinity" };

/** The doubles that the module gives as bits. */
function tableOf(text: string): number[] {
  const bytes = Buffer.from(text.match(/d", a2b_base64\(([^)]*)\)/)?.[1].replace(/["\s]/g, "") ?? "", "base64");
  return Array.from({ length: bytes.length >> 3 }, (_, at) => bytes.readDoubleBE(8 * at));
}

function condition(text: string): string {
  if (text.includes(" and "))
    return text
      .split(" and ")
      .map((each) => `(${condition(each)})`)
      .join(" && ");
  if (text.startsWith("not ")) return `!(${condition(text.slice(4))})`;
  const [, reading, operator, among] = text.match(/^(\S+) (not in|in|is not|is|==|!=) (\(.*\)|\S+)$/) ?? [];
  if (!operator) return text.replaceAll(" or ", " || ");
  const items = among.replace(/^\(|,?\)$/g, "").split(",");
  const named = operator.endsWith("in") && !among.startsWith("(");
  const test = named ? `${among}.has(${reading})` : items.map((item) => `${reading} === ${item}`).join(" || ");
  return /not|!/.test(operator) ? `!(${test})` : test;
}

function statement(line: string): string {
  if (line.startsWith("def ")) return `function ${line.slice(4, -1)} {`;
  if (/^(el)?if .*:$/.test(line)) return `if (${condition(line.slice(line.indexOf(" ") + 1, -1))}) {`;
  if (line.endsWith(":")) return "{";
  return /^\w+ = /.test(line) ? `const ${line.replace(/= [({](.*)[)}]$/, "= [$1]")};` : `${line};`;
}

export function withBraces(text: string): string {
  const table = tableOf(text);
  const strings: string[] = [];
  const bare = text
    .replace(STRING_OR_COMMENT, (found) => (/^(#|""")/.test(found) ? "" : `"${strings.push(found) - 1}"`))
    .replace(/\(\r?\n[^\0]*?\n *\)/g, (found) => found.replace(/\s+/g, " "))
    .replace(new RegExp(`\\b${TABLE}\\[(\\d+)\\]`, "g"), (_, at) => String(table[at]))
    .replace(/\b(True|False|None|_INF)\b/g, (word) => WORDS[word])
    .replace(/\.get\(("\d+")\)/g, "[$1]")
    .replaceAll("//", "/");
  const margins: number[] = [];
  const written: string[] = [];
  let values: string[] = [];
  for (const whole of bare.split("\n").filter((line) => line.trim())) {
    const margin = whole.search(/\S/);
    for (; margins.length > 0 && margin <= margins[margins.length - 1]; margins.pop()) written.push("}");
    const line = whole.trim().replace(/\bvalues\[(\d+)\]/g, (found, at) => values[at] ?? found);
    if (line.startsWith("values = (")) values = line.match(/\w+/g)?.slice(1) ?? [];
    if (line.endsWith(":")) margins.push(margin);
    written.push(statement(line));
  }
  return [...written, ...margins.map(() => "}")].join("\n").replace(/"(\d+)"/g, (_, at) => strings[at]);
}
