// Spells a cell's stored number by what its number format says it is. A format never rounds it.

export type Speller = (stored: string) => string;

const DAY_MS = 86_400_000;

/** The built-in formats that are not plain numbers, each as a format of its kind. 27 to 58 are East Asian. */
function builtIn(id: number): string {
  if (id === 9 || id === 10) return "0%";
  if (id === 22) return "yyyy h";
  if (id === 46) return "[h]";
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return "h";
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "yyyy" : "";
}

/** A spreadsheet works to 15 digits, and shows 0.1 + 0.2 as 0.3. */
function shown(value: number): string {
  return String(Number(value.toPrecision(15)));
}

export function plainNumber(stored: string): string {
  if (stored.length <= 15) return String(Number(stored));
  return /^-?\d+$/.test(stored) ? stored : shown(Number(stored));
}

function duration(days: number): string {
  const ms = Math.round(Math.abs(days) * DAY_MS);
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, "0");
  return `${days < 0 ? "-" : ""}${hours}${new Date(ms % DAY_MS).toISOString().slice(13, -1).replace(".000", "")}`;
}

function date(days: number, withTime: boolean, from1904: boolean): string {
  // The 1900 system counts a 29 February 1900, which there was not.
  const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days > 0 && days < 60 ? 31 : 30);
  const text = new Date(start + Math.round(days * DAY_MS)).toJSON();
  if (text?.length !== 24) return shown(days);
  return withTime || !Number.isInteger(days)
    ? text.slice(0, -1).replace("T", " ").replace(".000", "")
    : text.slice(0, 10);
}

/** `code` is the workbook's own for the format `id`, if it has one. */
export function spellerFor(id: number, code: string | undefined, from1904: boolean): Speller {
  // Quoted and escaped text, padding, colours, conditions and locales say nothing of the number.
  const [format] = (code ?? builtIn(id)).replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General/gi, "").split(";");
  if (format.includes("%")) return (stored) => `${shown(Number(stored) * 100)}%`;
  if (/^00+$/.test(format))
    return (stored) => plainNumber(stored).replace(/^\d+$/, (all) => all.padStart(format.length, "0"));
  if (format.includes("[")) return (stored) => duration(Number(stored));
  const withTime = /[hs]/i.test(format);
  if (/[yd]/i.test(format) || (!withTime && /m/i.test(format) && !/[0#]/.test(format))) {
    return (stored) => date(Number(stored), withTime, from1904);
  }
  // A locale such as `[$-409]` is no currency, and `[$€-407]` is one.
  const currency = /\p{Sc}/u.exec((code ?? "").replaceAll("[$", "["))?.[0];
  if (currency) return (stored) => `${currency}${plainNumber(stored)}`;
  if (!withTime || /[0#].*[hs]/i.test(format)) return plainNumber;
  return (stored) => (Number(stored) < 1 ? duration(Number(stored)) : date(Number(stored), true, from1904));
}
