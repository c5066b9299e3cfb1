// The text along a chart's axes, where no two ticks and no two names may read the same.

import { fitted, textWidth } from "./look.ts";

export const TICK_SIZE = 11.5;

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 }).format;
const full = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 }).format;

/** A tick's exact value. It is shortened, as in `120K`, only where that rounds none of the `ticks`. */
export function tickText(value: number, _place: number, ticks: readonly number[] = [value]): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-6)) return Number(value.toPrecision(15)).toExponential();
  return size >= 1e4 && ticks.every((tick) => Number(tick.toPrecision(4)) === tick) ? compact(value) : full(value || 0);
}

/** For a level axis about `width` long: ticks whose texts would touch are left without. */
export function spacedTickText(width: number): typeof tickText {
  return (value, place, ticks = [value]) => {
    const widest = Math.max(...ticks.map((tick, at) => textWidth(tickText(tick, at, ticks), TICK_SIZE)));
    return place % Math.ceil(((widest + TICK_SIZE) * ticks.length) / width) === 0 ? tickText(value, place, ticks) : "";
  };
}

/** `name` from the start of the word in which it first differs from the likest of `others`. */
function fromDifference(name: string, others: readonly string[]): string {
  const characters = [...name];
  const shared = others.map((other) => {
    const theirs = [...other];
    return characters.findIndex((character, at) => character !== theirs[at]);
  });
  const start = Math.max(0, ...shared);
  const word =
    characters
      .slice(0, start)
      .join("")
      .match(/[\p{L}\p{N}]{0,4}$/u)?.[0] ?? "";
  return start > word.length ? `…${word}${characters.slice(start).join("")}` : name;
}

/** Each of `names` cut to `width`. Those that would be cut to one text keep the part that differs, or else are numbered. */
export function fittedApart(names: readonly string[], size: number, width: number): string[] {
  const twinsIn = (texts: readonly string[], at: number): string[] =>
    names.filter((_, other) => other !== at && texts[other] === texts[at]);
  const plain = names.map((name) => fitted(name, size, width));
  const apart = names.map((name, at) => fitted(fromDifference(name, twinsIn(plain, at)), size, width));
  return apart.map((text, at) => {
    const number = ` (${at + 1})`;
    return twinsIn(apart, at).length > 0 ? fitted(text, size, width - textWidth(number, size)) + number : text;
  });
}
