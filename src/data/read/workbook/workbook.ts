// Finds the sheet to read in an .xlsx workbook, and gives it as CSV text.

import { posix } from "node:path";
import { EspalierError, quote, suggest } from "../../../error.ts";
import { nameList } from "../../../text.ts";
import { shellWord } from "../../table.ts";
import type { Chunks } from "../bytes.ts";
import { type Archive, localName, openArchive } from "./archive.ts";
import { type Speller, spellerFor } from "./formats.ts";
import { csvOf, holdsTable, readSheet, type Shared, type Sheet, textVisitor } from "./sheet.ts";

interface Tab {
  readonly name: string;
  readonly part: string;
  readonly hidden: boolean;
}

/** The parts that `part` refers to, each with the last word of its type. */
async function relationsOf(archive: Archive, part: string): Promise<{ id?: string; type: string; part: string }[]> {
  const { dir, base } = posix.parse(part);
  const relations: { id?: string; type: string; part: string }[] = [];
  await archive.visit(posix.join(dir, "_rels", `${base}.rels`), {
    open(_, attributes, decode) {
      const { Id: id, Type: type, Target: target } = attributes();
      if (type && target)
        relations.push({ id, type: posix.basename(type), part: posix.resolve("/", dir, decode(target)).slice(1) });
    },
  });
  return relations;
}

async function spellersOf(archive: Archive, part: string, from1904: boolean): Promise<Speller[]> {
  const codes = new Map<number, string>();
  const spellers: Speller[] = [];
  let list = "";
  await archive.visit(part, {
    open(name, attributes, decode) {
      if (/^(numFmts|cellXfs|cellStyleXfs|dxfs)$/.test(name)) list = name;
      const id = Number(attributes().numFmtId ?? 0);
      if (name === "numFmt" && list === "numFmts") codes.set(id, decode(attributes().formatCode ?? ""));
      if (name === "xf" && list === "cellXfs") spellers.push(spellerFor(id, codes.get(id), from1904));
    },
  });
  return spellers;
}

async function contentsOf(archive: Archive, main: string): Promise<{ tabs: Tab[]; shared: Shared }> {
  const relations = await relationsOf(archive, main);
  const tabs: Tab[] = [];
  let from1904 = false;
  let calculatesOnLoad = false;
  await archive.visit(main, {
    open(element, attributes, decode) {
      const all = Object.fromEntries(
        Object.entries(attributes()).map(([key, text = ""]) => [localName(key), decode(text)]),
      );
      from1904 ||= /^(1|true)$/.test(all.date1904);
      calculatesOnLoad ||= /^(1|true)$/.test(all.fullCalcOnLoad);
      const found = element === "sheet" && relations.find(({ id, type }) => id === all.id && type === "worksheet");
      if (found) tabs.push({ name: all.name, part: found.part, hidden: /hidden/i.test(all.state) });
    },
  });
  const [texts, styles] = ["sharedStrings", "styles"].map((kind) => relations.find(({ type }) => type === kind)?.part);
  const strings: string[] = [];
  if (texts)
    await archive.visit(
      texts,
      textVisitor("si", (text) => strings.push(text)),
    );
  const spellers = styles ? await spellersOf(archive, styles, from1904) : [];
  return { tabs, shared: { strings, spellers, calculatesOnLoad } };
}

function notWorkbook({ names }: Archive, file: string): EspalierError {
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  const kind =
    (has(/^content\.xml$/) && "an OpenDocument file, such as .ods") ||
    (has(/\.iwa$|(^|\/)index\.zip$/) && "an Apple Numbers file (.numbers)") ||
    (has(/^xl\/workbook\.bin$/) && "a binary workbook (.xlsb)");
  if (kind) return new EspalierError(`this is ${kind}.`, { file, remedy: "Save the table as CSV or .xlsx." });
  const remedy = "Unpack it, and give the table that is inside.";
  return new EspalierError(`this is a zip archive of ${nameList(names, quote)}, and no workbook.`, { file, remedy });
}

async function chosenSheet(archive: Archive, file: string, wanted?: string): Promise<Sheet> {
  const relations = archive.names.includes("_rels/.rels") ? await relationsOf(archive, "") : [];
  const main = relations.find(({ type }) => type === "officeDocument")?.part;
  if (!main?.endsWith(".xml")) throw notWorkbook(archive, file);
  const { tabs, shared } = await contentsOf(archive, main);
  if (tabs.length === 0) throw notWorkbook(archive, file);
  if (wanted !== undefined) {
    const tab = tabs.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (tab) return readSheet(archive, tab.part, shared);
    const remedy = suggest(
      wanted,
      tabs.map(({ name }) => name),
    );
    throw new EspalierError(`there is no sheet ${quote(wanted)}.`, { file, remedy });
  }
  const sheets: (Sheet & Tab)[] = [];
  for (const tab of tabs) if (!tab.hidden) sheets.push({ ...tab, ...(await readSheet(archive, tab.part, shared)) });
  const found = sheets.some(holdsTable) ? sheets.filter(holdsTable) : sheets.filter(({ rows }) => rows.length > 0);
  if (found.length < 2) return found[0] ?? { rows: [] };
  const longest = found.reduce((best, sheet) => (sheet.rows.length > best.rows.length ? sheet : best));
  throw new EspalierError(
    `several sheets hold tables: ${nameList(
      found.map(({ name }) => name),
      quote,
    )}.`,
    {
      file,
      remedy: `Give --sheet ${shellWord(longest.name)} for the longest, or name another.`,
    },
  );
}

/** The sheet of that name, or else the only visible one that holds a table. */
export async function sheetAsCsv(bytes: Buffer, file: string, name?: string): Promise<Chunks> {
  const sheet = await openArchive(bytes, file)
    .then((archive) => chosenSheet(archive, file, name))
    .catch((error: Error) => {
      if (error instanceof EspalierError) throw error;
      throw new EspalierError(`the workbook or zip archive is damaged: ${quote(error.message)}.`, {
        file,
        remedy: "Save the table as CSV, or copy the file again.",
      });
    });
  if (sheet.uncalculated) {
    throw new EspalierError("a formula has no stored value, as in a workbook that a program wrote.", {
      file,
      line: sheet.uncalculated,
      remedy: "Open the workbook in a spreadsheet, recalculate it and save it.",
    });
  }
  return csvOf(sheet, file);
}
