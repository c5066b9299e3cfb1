// Knows the rows of units, types or roles that some programs write under the header.

type Row = readonly string[];

const MOST_ROWS = 4;

const SYMBOL = String.raw`[kMGhdcmµμun]?(?:m|g|s|A|V|W|Wh|Ah|J|N|Nm|Pa|Hz|[lL]|bar|mol|Ω|[oO]hms?|S|B|rad|cal)|[mµμun][TFH]|[°º] ?[CFK]?|[CFKh%‰℃]|\p{Sc}`;
const WORD = `(?:deg(?:rees?)?[ _]?[CFK]?|celsius|fahrenheit|kelvin|percent|%? ?rh|pp[mbt]|rpm|psi|lux|lx|db[am]?|mph|kph|dps|bpm|mmhg|ntu|ph|adc|raw|usd|eur|gbp|ft|in|lb|oz|mi|hr|yr|pcs|(?:milli|micro|kilo|centi)?(?:volt|amp|ampere|watt|met(?:er|re)|gram|sec|second)|min|minute|hour|day|month|year|count|unit|ts|rn|smp|avg|max|tot|std)s?`;
const TYPE =
  /^(?:[cdst]|continuous|discrete|string|str|text|time|date|datetime|timestamp|numeric|number|real|double|long|integer|u?int\d*|float\d*|bool|boolean|nominal|categorical|category|factor|object|<\w{3,4}>)$/i;
const ROLE = /^(?:|class|target|meta|weight|ignore|[cmwi])$/;

/** A cell that begins as a number, an amount or a date does. */
export function isFigure(cell = ""): boolean {
  return /^[-+(]?(?:[A-Z]{0,3}[$€£¥₹] ?)?[-.,]?\d(?!\/[a-z])/.test(cell);
}

/** The columns in which nearly every cell of `rows` that is filled is a figure. */
export function figureColumns(rows: readonly Row[], width: number): number[] {
  return Array.from({ length: width }, (_, column) => column).filter((column) => {
    const cells = rows.filter((row) => row.length >= width && row[column] !== "");
    return cells.length > 0 && cells.filter((row) => isFigure(row[column])).length >= 0.8 * cells.length;
  });
}

function isUnit(cell: string): boolean {
  if (/^(\[.+\]|\(.+\))$/.test(cell) || /^[ymdhs]{2,4}([-/:. ][ymdhs]{2,4})+$/i.test(cell)) return true;
  const [symbol, word] = [new RegExp(`^(?:${SYMBOL})$`, "u"), new RegExp(`^${WORD}$`, "i")];
  const factors = cell.replace(/^1\/|\^?-?[23²³1]/g, "").split(/[/*·]/);
  return !/^n\/a$/i.test(cell) && factors.every((factor) => symbol.test(factor) || word.test(factor));
}

/** How many of the first of `rows`, which are those under a header, describe the columns beyond doubt. */
export function describingRows(rows: readonly Row[]): number {
  if (rows.length < 2 || rows[0].some(isFigure)) return 0;
  const firstFigures = rows.findIndex((row) => row.some(isFigure));
  const top = firstFigures > 0 && firstFigures <= MOST_ROWS ? firstFigures : 2;
  const data = rows.slice(top);
  const isNew = (row: Row): boolean =>
    row.every((cell, at) => /^-?$/.test(cell) || !data.some((each) => each[at] === cell));
  const overFigures = (row: Row): string[] =>
    figureColumns(data, row.length)
      .map((at) => row[at])
      .filter((cell) => !/^-*$/.test(cell));
  const holdsRoles = (row: Row): boolean => row.every((cell) => ROLE.test(cell)) && row.some((cell) => cell.length > 1);
  const holdsTypes = (row: Row, next: Row = []): boolean => {
    // Orange may list a column's values in place of its type.
    if (holdsRoles(next) && isNew(next)) return row.every((cell) => TYPE.test(cell) || /^$| /.test(cell));
    if (!row.every((cell) => TYPE.test(cell)) || !isNew(row)) return false;
    return overFigures(row).length > 0 || (data.length >= 10 && row.length > 1);
  };
  const holdsUnits = (row: Row): boolean => {
    const cells = overFigures(row);
    // Dashes for no unit, or a rule. Dashes for zeros or missing readings would have a label beside them.
    if (row.every((cell) => /^-*$/.test(cell)))
      return ![0, row.length].includes(figureColumns(data, row.length).length);
    return cells.length > 0 && cells.filter(isUnit).length * 2 >= cells.length && isNew(row);
  };
  let count = 0;
  while (count < top) {
    const row = rows[count];
    if (!(holdsTypes(row, rows[count + 1]) || holdsUnits(row) || (count > 0 && holdsRoles(row) && isNew(row)))) break;
    count++;
  }
  return count;
}
