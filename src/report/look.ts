// What the pictures share. They are also files of their own, so they cannot lean on the page's style sheet.

import { type Content, type Markup, markup, visible } from "./markup.ts";

export const INK = "#1d2a24";
export const MUTED = "#5b6862";
export const RULE = "#d5dbd4";
export const GREEN = "#1f6b4f";
export const RUST = "#b4531f";
export const FONT = "-apple-system, BlinkMacSystemFont, Segoe UI, Roboto, Helvetica, Arial, sans-serif";

const LABEL_COLOURS = [
  "#2f6fb0",
  "#e08a1e",
  "#1f8a68",
  "#c4487f",
  "#7657b8",
  "#5ab0dc",
  "#a3541d",
  "#a6ad2c",
  "#56616b",
];

/** Only ever beside the label's name, so colours may repeat. */
export function labelColour(label: number): string {
  return LABEL_COLOURS[label % LABEL_COLOURS.length];
}

function ems(character: string): number {
  if (/\p{M}/u.test(character)) return 0;
  if (character > "\u1100" && character !== "…") return 1.05;
  if (/[ijl.,:;'|! ]/.test(character)) return 0.33;
  if (/[mwMW%@…]/.test(character)) return 0.98;
  if (/[\d\p{Sc}]/u.test(character)) return 0.7;
  return /\p{Lu}/u.test(character) ? 0.74 : 0.63;
}

/** A generous estimate, since the reader's fonts are not known. */
export function textWidth(text: string, size: number): number {
  return Math.ceil(size * [...text].reduce((sum, character) => sum + ems(character), 0));
}

/** `text`, less as much of its middle as it must lose to fit: long names tend to differ at their ends. */
export function fitted(text: string, size: number, width: number): string {
  const whole = visible(text);
  if (textWidth(whole, size) <= width) return whole;
  const characters = [...whole];
  for (let kept = Math.min(characters.length - 1, 60); ; kept--) {
    const tail = Math.floor(kept / 3);
    const short = [...characters.slice(0, kept - tail), "…", ...characters.slice(characters.length - tail)].join("");
    if (kept === 0 || textWidth(short, size) <= width) return short;
  }
}

export interface Picture {
  readonly title: string;
  readonly width: number;
  readonly height: number;
  readonly body: Content;
}

export function svg({ title, width, height, body }: Picture): Markup {
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
    font-family="${FONT}" font-size="13" fill="${INK}" color="${INK}" role="img" aria-label="${title}">${body}</svg>`;
}

/** Pictures of one size in rows, on white, with a margin. */
export function sheet(pictures: readonly Picture[]): Picture {
  const margin = 20;
  const across = Math.min(pictures.length, 4);
  const [{ title, width, height }] = pictures;
  const offset = (place: number, size: number): number => margin + place * (size + margin);
  const placed = pictures.map(
    ({ body }, index) =>
      markup`<g transform="translate(${offset(index % across, width)} ${offset(Math.floor(index / across), height)})">${body}</g>`,
  );
  return {
    title,
    width: offset(across, width),
    height: offset(Math.ceil(pictures.length / across), height),
    body: [markup`<rect width="100%" height="100%" fill="#fff"/>`, placed],
  };
}
