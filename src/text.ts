// Formats numbers, counts and users' text, in the same way in every message.

/** Any number: its whole part in full and in groups, and decimals up to `digits` figures in all. */
export function figureText(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size < 1000 || size >= 1e15) return String(Number(value.toPrecision(digits)));
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A share to a tenth of a point. Only all shows as 100%, and only none as 0%. */
export function percentText(share: number): string {
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(share * 100).toFixed(1)}%`;
}

/** With its sign, for a change. */
export function signedText(value: number): string {
  return `${value > 0 ? "+" : ""}${figureText(value)}`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return count === 1 ? one : many;
}

/** Such as `1 row` or `1,461 rows`. */
export function counted(count: number, one: string, many?: string): string {
  return `${figureText(count)} ${plural(count, one, many)}`;
}

/** Each UTF-16 unit as `\uXXXX`. */
export function escapeUnits(text: string): string {
  return text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Escapes what a terminal would obey or would not show, but for line feeds and tabs. */
export function harmless(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeUnits);
}

/** In quotes, on one line, and harmless. */
export function quoted(text: string): string {
  return harmless(JSON.stringify(text));
}

const PLAIN = /^[\p{L}_][\p{L}\p{N}_.-]*$/u;
/** The words of a condition, which a bare name must not be mistaken for. */
const KEYWORDS = new Set(["and", "or", "not", "in", "is", "missing", "present", "unseen", "always", "any"]);

/** A column's name or a label as a rule shows it: bare when it is a number or one plain word, otherwise quoted. */
export function nameText(name: string | number | boolean): string {
  return typeof name !== "string" || (PLAIN.test(name) && !KEYWORDS.has(name)) ? String(name) : quoted(name);
}

/** How many names a sentence lists. */
export const MOST_LISTED = 12;

/** Such as `a, b, c and 40 more`. */
export function nameList<Name>(names: readonly Name[], spell: (name: Name) => string): string {
  const more = names.length > MOST_LISTED ? ` and ${figureText(names.length - MOST_LISTED)} more` : "";
  return names.slice(0, MOST_LISTED).map(spell).join(", ") + more;
}
