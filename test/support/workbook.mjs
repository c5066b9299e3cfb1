// Writes small .xlsx workbooks.

import { strToU8, zipSync } from "fflate";

/** A cell is a number, a string, null, or `[attributes, content]` in XML. */
function cellXml(cell, reference) {
  if (cell === null) return "";
  if (typeof cell === "number") return `<c r="${reference}"><v>${cell}</v></c>`;
  const [attributes, content] = Array.isArray(cell) ? cell : ['t="inlineStr"', `<is><t>${cell}</t></is>`];
  return `<c r="${reference}" ${attributes}>${content}</c>`;
}

function sheetXml(rows) {
  const rowXml = (cells, row) =>
    `<row r="${row + 1}">${cells.map((cell, at) => cellXml(cell, String.fromCharCode(65 + at) + (row + 1))).join("")}</row>`;
  return `<worksheet><sheetData>${rows.map(rowXml).join("")}</sheetData></worksheet>`;
}

const relations = (list) =>
  `<Relationships>${list.map(([type, target]) => `<Relationship Id="${target}" Type="r/${type}" Target="${target}"/>`).join("")}</Relationships>`;

/** `sheets` holds each sheet's rows by its name. Style 1 has the first of `formats`. */
export function workbookOf(sheets, { formats = [], strings = "", settings = "" } = {}) {
  const names = Object.keys(sheets);
  const parts = {
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relations([
      ["styles", "styles.xml"],
      ["sharedStrings", "/xl/strings.xml"],
      ...names.map((_, at) => ["worksheet", `${at}.xml`]),
    ]),
    "xl/workbook.xml": `<workbook>${settings}<sheets>${names.map((name, at) => `<sheet name="${name}" r:id="${at}.xml"/>`).join("")}</sheets></workbook>`,
    "xl/strings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${formats.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>`).join("")}</numFmts><cellXfs><xf/>${formats.map((_, at) => `<xf numFmtId="${164 + at}"/>`).join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(names.map((name, at) => [`xl/${at}.xml`, sheetXml(sheets[name])])),
  };
  return zipOf(parts);
}

export function zipOf(parts) {
  const entries = Object.entries(parts).map(([name, text]) => [name, strToU8(text)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level: 1 }));
}
