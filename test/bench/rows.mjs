import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seededRandom, shuffle } from "../../dist/random.js";
import { SCRATCH } from "./harness.mjs";

/** A table's header, and its other lines in an order that `seed` fixes. */
export function shuffledLines({ path }, seed) {
  const [header, ...lines] = readFileSync(path, "utf8").trimEnd().split(/\r?\n/);
  return { header, lines: shuffle([...lines.keys()], seededRandom(seed)).map((at) => lines[at]) };
}

/** Writes lines under their header to a scratch file, and gives its path. */
export function saveLines(name, header, lines) {
  const path = join(SCRATCH, `${name}.csv`);
  writeFileSync(path, `${header}\n${lines.join("\n")}\n`);
  return path;
}

/** The paths of three quarters of a table's rows, shuffled, and of the other quarter. Neither has over `maxRows`. */
export function splitTable(table, seed, maxRows = Infinity) {
  const { header, lines } = shuffledLines(table, seed);
  const cut = Math.round(lines.length * 0.75);
  return {
    fit: saveLines(`${table.name}-${seed}-fit`, header, lines.slice(0, Math.min(cut, maxRows))),
    test: saveLines(`${table.name}-${seed}-test`, header, lines.slice(cut, cut + maxRows)),
  };
}

/** A generated table of floats with two classes, which depend on five of the columns and on noise. */
export function generatedTable(rows, columns = 20) {
  const random = seededRandom(rows, columns);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const lines = Array.from({ length: rows }, () => {
    const x = Array.from({ length: columns }, normal);
    const margin = x[0] + x[1] * x[2] + Math.sin(2 * x[3]) - Math.abs(x[4]) + 0.8 + 0.5 * normal();
    return `${x.map((value) => value.toFixed(4)).join(",")},${margin > 0 ? "yes" : "no"}`;
  });
  const name = `generated-${rows}`;
  const header = [...Array.from({ length: columns }, (_, column) => `x${column}`), "y"].join(",");
  return { name, path: saveLines(name, header, lines), target: "y", rows, task: "classification" };
}
