// The boxes of a tree's picture: what each says, on which lines, and the room that they need.

import { isSumCondition } from "../review/conditions.ts";
import { limitsText } from "../review/sums.ts";
import { unitOf } from "../review/windows.ts";
import { counted } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { textWidth } from "./look.ts";
import { visible } from "./markup.ts";
import type { TreePart, Twig } from "./parts.ts";
import {
  answerPhrase,
  colourOf,
  evidencePhrase,
  foldPhrase,
  forkPhrases,
  fullPhrase,
  impurityPhrases,
  termsOf,
} from "./phrases.ts";

export interface TextLine {
  readonly text: string;
  readonly strong?: boolean;
}

export interface NodeBox {
  readonly lines: readonly TextLine[];
  readonly rank: number;
  /** The box that it grows from, and the share of the part's rows that come this way. */
  readonly from?: number;
  readonly share: number;
  readonly kind: "root" | "branch" | "answer" | "folded";
  readonly tooltip?: string;
  readonly colour?: string;
  readonly link?: number;
}

export const SIZE = { strong: 13.5, plain: 11.5 };
export const LINE = 15;
export const PADDING = 9;
const WIDEST = 156;
export const GAP = 22;
export const MARK = 20;
/** In a deeper picture, answers stay beside their branches rather than line up far away. */
const DEEPEST_ALIGNED = 6;
/** Where text may break, the best places first: after a comma, a space or a joining mark, and between any two letters. */
const BREAKS = [/(?<=, )/, /(?<= )/, /(?<=[_./-])/, /(?<!\u200d)(?![\p{M}\u200d])/u];

export const sizeOf = ({ strong }: TextLine): number => (strong ? SIZE.strong : SIZE.plain);
export const heightOf = ({ lines }: NodeBox): number => lines.length * LINE + 10;
export const isEnd = ({ kind }: NodeBox): boolean => kind === "answer" || kind === "folded";

function line(text: string, strong = false): TextLine {
  return { text, strong };
}

/** `pieces` on as few lines as hold them. One that is too wide is broken, as no name is ever cut short. */
function wrapped(pieces: readonly string[], strong: boolean, width = WIDEST): TextLine[] {
  const fits = (text: string): boolean => textWidth(text.trimEnd(), sizeOf(line(text, strong))) <= width;
  const lines = [""];
  const atoms = BREAKS.reduce(
    (each, pattern) => each.flatMap((piece) => (fits(piece) ? piece : piece.split(pattern))),
    pieces.map(visible),
  );
  for (const atom of atoms) {
    if (fits(lines[lines.length - 1] + atom)) lines[lines.length - 1] += atom;
    else lines.push(atom);
  }
  return lines.map((text) => line(text.trim(), strong)).filter(({ text }) => text !== "");
}

/** A sum or a formula, with each term on one line if it can be. A name has quotes here, which it has not alone. */
function termLines(text: string, strong: boolean): TextLine[] {
  const terms = termsOf(text).map((term) => `${term} `);
  return wrapped(terms, strong, WIDEST + 2 * PADDING);
}

function branchBox(
  { index, depth, takesRest = false }: Twig,
  facts: ReportFacts,
): Pick<NodeBox, "kind" | "lines" | "tooltip"> {
  const branch = facts.outline[index];
  const { condition, rows = 0 } = branch;
  const count = counted(rows, unitOf(facts.model));
  const impurity = impurityPhrases(branch, facts).map((text) => line(text));
  if (depth === 0)
    return { kind: "root", lines: [line(index === 0 ? "Start" : "Go on", true), line(count), ...impurity] };
  if (!condition) return { kind: "branch", lines: [line("always", true), ...impurity] };
  const [main, ...asides] = forkPhrases(condition, takesRest, facts);
  const subject = isSumCondition(condition) ? termLines(condition.column, false) : wrapped([condition.column], false);
  return {
    kind: "branch",
    lines: [...subject, ...wrapped([main], true), ...asides.map((text) => line(text)), ...impurity],
    tooltip: `${condition.column} is ${fullPhrase(condition, facts, 50)}: ${count}`,
  };
}

function endBox({ index, folded }: Twig, facts: ReportFacts): Omit<NodeBox, "rank" | "share"> {
  const branch = facts.outline[index];
  const { verdict = {} } = branch;
  const evidence = line(evidencePhrase(branch, verdict, facts));
  if (folded) return { kind: "folded", lines: [line(foldPhrase(folded), true), evidence], link: folded.part };
  const answer = answerPhrase(verdict, facts);
  const colour = colourOf(verdict.answer ?? verdict.to, facts);
  const { linear } = verdict;
  const lines = linear ? [...termLines(linear.formula, true), line(limitsText(linear))] : wrapped([answer], true);
  return { kind: "answer", lines: [...lines, evidence], tooltip: answer, colour };
}

export function boxesOf(part: TreePart, facts: ReportFacts): NodeBox[] {
  const shareOf = ({ index }: Twig): number =>
    (facts.outline[index].rows ?? 0) / (facts.outline[part[0].index].rows || 1);
  const parents = new Map(part.flatMap(({ children }, place) => children.map((child) => [child, place])));
  const deepest = part.reduce((most, { depth }) => Math.max(most, depth), 0);
  const branches = part.map((twig) => ({
    ...branchBox(twig, facts),
    rank: twig.depth,
    from: parents.get(twig),
    share: shareOf(twig),
  }));
  const ends = part.flatMap((twig, from) => {
    const rank = 1 + (deepest <= DEEPEST_ALIGNED ? deepest : twig.depth);
    return twig.children.length > 0 ? [] : { ...endBox(twig, facts), rank, from, share: 0 };
  });
  return [...branches, ...ends];
}

/** The width and the left edge of each rank's boxes, and the width of them all. */
export function ranksOf(boxes: readonly NodeBox[]): { widths: number[]; lefts: number[]; width: number } {
  const widths: number[] = [];
  for (const box of boxes) {
    const text = box.lines.reduce((most, each) => Math.max(most, textWidth(each.text, sizeOf(each))), 0);
    const margins = isEnd(box) ? MARK + (box.lines.length > 2 ? PADDING : 0) : 2 * PADDING;
    widths[box.rank] = Math.max(widths[box.rank] ?? 0, text + margins);
  }
  const lefts = [1];
  for (const [rank, width] of widths.entries()) lefts.push(lefts[rank] + width + GAP);
  return { widths, lefts, width: lefts[widths.length] - GAP };
}
