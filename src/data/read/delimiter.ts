// Samples a file's first rows, and finds the delimiter that explains them.

import { isNumber } from "../numerals.ts";
import { isEmpty, linesOf, SPACES, splitRecords } from "./block.ts";

const SAMPLE_RECORDS = 50;

/** In order of preference: a comma is the likeliest to be inside cells. */
const DELIMITERS = ["\t", ";", "|", ",", SPACES];

export interface SampledRow {
  readonly cells: readonly string[];
  readonly line: number;
  /** The line after its last. */
  readonly next: number;
}

/** The first rows that are not blank. Faults are left for the reading proper to report. */
export function sampleRows(bytes: Buffer, delimiter: string, firstLine: number): SampledRow[] {
  const lenient = { to: SAMPLE_RECORDS, relax_quotes: true, skip_records_with_error: true };
  let next = firstLine;
  return splitRecords(bytes, delimiter, lenient).flatMap((cells) => {
    const line = next;
    next += linesOf(cells);
    return cells.every(isEmpty) ? [] : { cells: cells.map((cell) => cell.trim()), line, next };
  });
}

export function cellsIn(rows: readonly SampledRow[]): (readonly string[])[] {
  return rows.map(({ cells }) => cells);
}

/** The commonest number of cells; of equals, the one further down, since titles are on top. */
export function usualWidth(rows: readonly SampledRow[]): number {
  const counts = new Map<number, number>();
  let usual = 0;
  for (const { cells } of rows) {
    counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
    if ((counts.get(cells.length) as number) >= (counts.get(usual) ?? 0)) usual = cells.length;
  }
  return usual;
}

/** How well a delimiter explains the rows: the share that it cuts into the usual number of cells. */
function fitOf(rows: readonly SampledRow[], delimiter: string): number {
  const width = usualWidth(rows.filter(({ cells }) => cells.length > 1));
  const usual = rows.filter(({ cells }) => cells.length === width);
  if (usual.length === 0) return 0;
  const last = usual[usual.length - 1].cells;
  if (delimiter === SPACES) {
    const words = !last.some(isNumber) && (rows[0].cells.length !== width || usual.length < rows.length);
    const underOneName = rows[0].cells.length === 1 && rows[1]?.cells.some((cell) => /\d/.test(cell));
    if (words || underOneName || last.some((cell) => /[,;|]$/.test(cell))) return 0;
  }
  // Numbers that runs of spaces set apart are several cells, though a tab is among the runs.
  if (delimiter === "\t" && last.some((cell) => /^[-+.\d]+\s{2,}[-+.\d]/.test(cell))) return 0;
  // One name over cells such as `1,5` is one column with decimal commas.
  const decimals = ({ cells }: SampledRow): boolean => isNumber(cells.join(","));
  if (delimiter === "," && rows[0].cells.length === 1 && rows.slice(1).every(decimals)) return 0;
  const beginsTable = rows[0].cells.length > 1 || usual.length * 2 >= rows.length;
  return beginsTable ? usual.length / rows.length : 0;
}

export function findDelimiter(bytes: Buffer, firstLine: number): string {
  // Where nothing fits there is one column, and a delimiter that is in no text keeps it whole.
  let best = { delimiter: "\0", fit: 0 };
  for (const delimiter of DELIMITERS) {
    if (best.fit === 1 || !bytes.includes(delimiter)) continue;
    const fit = fitOf(sampleRows(bytes, delimiter, firstLine), delimiter);
    if (fit > best.fit) best = { delimiter, fit };
  }
  return best.delimiter;
}
