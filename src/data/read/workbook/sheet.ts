// A worksheet's cells, and the CSV text that they make.

import { overLimit, TABLE_LIMITS } from "../../limits.ts";
import { BLOCK_BYTES, type Chunks } from "../bytes.ts";
import { type Archive, type Attributes, SAVE_AS_CSV, type Visitor } from "./archive.ts";
import { plainNumber, type Speller } from "./formats.ts";

/** What a workbook's sheets share. */
export interface Shared {
  readonly strings: readonly string[];
  /** By style. */
  readonly spellers: readonly Speller[];
  /** Whether the writer asked for the formulas to be calculated on opening. */
  readonly calculatesOnLoad: boolean;
}

interface Row {
  /** Counted from 1. */
  readonly number: number;
  /** The column of each of `cells`, which are those that are not empty. */
  readonly columns: number[];
  readonly cells: string[];
}

export interface Sheet {
  readonly rows: readonly Row[];
  /** The row of a formula that has no stored value. */
  readonly uncalculated?: number;
}

/** Calls `done` at the end of each `element`, with the value or the runs of text in it. Phonetic guides are left out. */
export function textVisitor(element: string, done: (text: string) => void): Required<Visitor> {
  let text = "";
  let inside = false;
  let phonetic = false;
  return {
    open(name) {
      if (name === "rPh") phonetic = true;
      inside = (name === "v" || name === "t") && !phonetic;
    },
    text(piece) {
      if (inside) text += piece;
    },
    close(name) {
      inside = false;
      if (name === "rPh") phonetic = false;
      if (name !== element) return;
      done(
        text.includes("_x")
          ? text.replace(/_x([\dA-F]{4})_/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
          : text,
      );
      text = "";
    },
  };
}

/** 1 for `A7`. */
function columnOf(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) > 64; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column;
}

function cellText(stored: string, { t: type = "n", s: style = "0" }: Attributes, shared: Shared): string {
  if (stored === "") return "";
  if (type === "n") return (shared.spellers[Number(style)] ?? plainNumber)(stored);
  if (type === "b") return stored === "1" || stored === "true" ? "TRUE" : "FALSE";
  if (type !== "s") return stored;
  const text = shared.strings[Number(stored)];
  if (text === undefined) throw new Error("a cell's text is missing");
  return text;
}

export async function readSheet(archive: Archive, part: string, shared: Shared): Promise<Sheet> {
  const rows: Row[] = [];
  let row: Row = { number: 0, columns: [], cells: [] };
  let cell: Attributes = {};
  let column = 0;
  let formula = false;
  let uncalculated: number | undefined;
  let firstFormula: number | undefined;
  let onlyZeros = shared.calculatesOnLoad;
  const values = textVisitor("c", (stored) => {
    if (formula) {
      firstFormula ??= row.number;
      onlyZeros &&= stored === "0";
      if (stored === "" && cell.t !== "str") uncalculated ??= row.number;
    }
    const text = cellText(stored, cell, shared);
    if (text.trim() === "") return;
    if (row.cells.length === 0) rows.push(row);
    row.columns.push(column);
    row.cells.push(text);
  });
  await archive.visit(part, {
    ...values,
    open(name, attributes, decode) {
      if (name === "c") {
        cell = attributes();
        column = cell.r ? columnOf(cell.r) : column + 1;
        formula = false;
      } else if (name === "row") {
        row = { number: Number(attributes().r) || row.number + 1, columns: [], cells: [] };
        column = 0;
      } else if (name === "f") formula = true;
      else values.open(name, attributes, decode);
    },
  });
  // XlsxWriter stores 0 for every formula.
  return { rows, uncalculated: uncalculated ?? (onlyZeros ? firstFormula : undefined) };
}

export function holdsTable({ rows }: Sheet): boolean {
  return rows.filter(({ cells }) => cells.length > 1).length > 1;
}

/** A line for each row from the sheet's first. Columns that are empty, or hold only titles and notes, are left out. */
export async function* csvOf(sheet: Sheet, file: string): Chunks {
  const { rows } = sheet;
  const top = holdsTable(sheet) ? rows.findIndex(({ cells }) => cells.length > 1) : 0;
  const used = new Set<number>();
  for (const { columns } of rows.slice(top)) for (const column of columns) used.add(column);
  const places = new Map([...used].sort((a, b) => a - b).map((column, place) => [column, place]));
  if ((rows.at(-1)?.number ?? 0) * used.size > TABLE_LIMITS.batchCells) {
    throw overLimit("the sheet", TABLE_LIMITS.batchCells, "cell", { file, remedy: SAVE_AS_CSV });
  }
  const blank = `${",".repeat(Math.max(0, used.size - 1))}\n`;
  let text = "";
  let written = 0;
  let size = 0;
  for (const [index, { number, columns, cells }] of rows.entries()) {
    const line = new Array<string>(used.size).fill("");
    // A title may stand over any column. Over two, a lone cell may be the header beside unnamed row names.
    const title = index < top && used.size > 2;
    for (const [at, cell] of cells.entries()) {
      line[title ? 0 : (places.get(columns[at]) ?? 0)] = /[",\r\n]/.test(cell)
        ? `"${cell.replaceAll('"', '""')}"`
        : cell;
    }
    text += `${blank.repeat(Math.max(0, number - written - 1))}${line.join(",")}\n`;
    written = number;
    if (text.length < BLOCK_BYTES) continue;
    // One shared string may fill any number of cells.
    size += text.length;
    if (size > TABLE_LIMITS.unpackedBytes) {
      throw overLimit("the sheet's text", TABLE_LIMITS.unpackedBytes / 1e6, "megabyte", { file, remedy: SAVE_AS_CSV });
    }
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}
