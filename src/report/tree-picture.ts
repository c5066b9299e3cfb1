// Graphviz places the boxes, and they are drawn here: it has no font metrics for most scripts, so it cannot size them.

import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { type ColumnCondition, isSumCondition } from "../review/conditions.ts";
import { limitsText } from "../review/sums.ts";
import { unitOf } from "../review/windows.ts";
import { counted } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { fitted, GREEN, INK, MUTED, type Picture, RULE, textWidth } from "./look.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import type { TreePart, Twig } from "./parts.ts";
import {
  answerPhrase,
  colourOf,
  evidencePhrase,
  foldPhrase,
  fullPhrase,
  otherValues,
  phrase,
  termsOf,
} from "./phrases.ts";

interface TextLine {
  readonly text: string;
  readonly strong?: boolean;
}

interface NodeBox {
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

const SIZE = { strong: 13.5, plain: 11.5 };
const LINE = 15;
const PADDING = 9;
const WIDEST = 156;
const GAP = 26;
const MARK = 20;
/** In a deeper picture, answers stay beside their branches rather than line up far away. */
const DEEPEST_ALIGNED = 6;

const sizeOf = ({ strong }: TextLine): number => (strong ? SIZE.strong : SIZE.plain);
const heightOf = ({ lines }: NodeBox): number => lines.length * LINE + 10;
const isEnd = ({ kind }: NodeBox): boolean => kind === "answer" || kind === "folded";

function line(text: string, strong = false, width = WIDEST): TextLine {
  return { text: fitted(text, sizeOf({ text, strong }), width), strong };
}

function wrapped(words: readonly string[], strong = true): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(joined, sizeOf({ text: joined, strong })) <= WIDEST)
      lines[lines.length - 1] = joined;
    else lines.push(word);
  }
  return lines;
}

/** A sum or a formula in full. A term that is too long for a line has its column below its weight. */
function termLines(text: string, strong: boolean): TextLine[] {
  const pieces = termsOf(text).flatMap((term) =>
    textWidth(term, sizeOf({ text: term, strong })) <= WIDEST ? term : term.split(/(?<=^[+-] \S+ \*) /),
  );
  // A column's name has quotes here, which it has not alone.
  return wrapped(pieces, strong).map((each) => line(each, strong, WIDEST + 2 * PADDING));
}

/** At most three lines, naming as many categories as fit. */
function phraseLines(condition: ColumnCondition): TextLine[] {
  const tries = [8, 6, 4, 3, 2, 1].map((most) => wrapped(phrase(condition, most).split(" ")));
  const lines = tries.find((each) => each.length <= 3) ?? tries[tries.length - 1];
  return [...lines.slice(0, 2), lines.slice(2).join(" ")].filter(Boolean).map((each) => line(each, true));
}

function branchBox({ index, depth }: Twig, facts: ReportFacts): Pick<NodeBox, "kind" | "lines" | "tooltip"> {
  const { condition, rows = 0 } = facts.outline[index];
  if (depth === 0) return { kind: "root", lines: [line("Start", true), line(counted(rows, unitOf(facts.model)))] };
  if (!condition) return { kind: "branch", lines: [line("always", true)] };
  const others = otherValues(condition, facts).map((text) => line(text));
  const subject = isSumCondition(condition) ? termLines(condition.column, false) : [line(condition.column)];
  return {
    kind: "branch",
    lines: [...subject, ...phraseLines(condition), ...others],
    tooltip: `${condition.column} is ${fullPhrase(condition, facts, 50)}: ${counted(rows, unitOf(facts.model))}`,
  };
}

function endBox({ index, folded }: Twig, facts: ReportFacts): Omit<NodeBox, "rank" | "share"> {
  const branch = facts.outline[index];
  const { verdict = {} } = branch;
  const evidence = line(evidencePhrase(branch, verdict, facts), false, Infinity);
  if (folded) return { kind: "folded", lines: [line(foldPhrase(folded), true, Infinity), evidence], link: folded.part };
  const answer = answerPhrase(verdict, facts);
  const colour = colourOf(verdict.answer ?? verdict.to, facts);
  const { linear } = verdict;
  const lines = linear
    ? [...termLines(linear.formula, true), line(limitsText(linear), false, Infinity)]
    : [line(answer, true)];
  return { kind: "answer", lines: [...lines, evidence], tooltip: answer, colour };
}

function boxesOf(part: TreePart, facts: ReportFacts): NodeBox[] {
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

/** The height of each box's middle, from the top. */
async function placeBoxes(boxes: readonly NodeBox[]): Promise<{ middles: number[]; height: number }> {
  // Any two branches take at least the height of their fork, so that it has room midway between them.
  const heights: number[] = [];
  const statements = boxes.map((box, index) => {
    heights.push(Math.max(heightOf(box), (heights[box.from ?? -1] ?? 0) / 2));
    const node = `${index} [height=${heights[index] / 72}]`;
    if (box.from === undefined) return node;
    return `${node}; ${box.from} -> ${index} [minlen=${box.rank - boxes[box.from].rank} weight=${isEnd(box) ? 50 : 1}]`;
  });
  const graph = `digraph { rankdir=LR; ordering=out; nodesep=0.11; splines=false
    node [shape=box fixedsize=true label=""]; ${statements.join("\n")} }`;
  const [whole, ...records] = (await Graphviz.load())
    .layout(graph, "plain", "dot")
    .split("\n")
    .map((record) => record.split(" "));
  const height = Math.ceil(72 * Number(whole[3])) + 2;
  const middles: number[] = [];
  for (const [kind, index, , y] of records)
    if (kind === "node") middles[Number(index)] = Math.round(height - 1 - 72 * Number(y));
  // Graphviz may leave a fork anywhere between its branches, and the middle reads best. That is free only where the
  // answers line up: otherwise it tucks one subtree in beside another.
  if (new Set(boxes.filter(isEnd).map(({ rank }) => rank)).size > 1) return { middles, height };
  const spans = new Map<number, number[]>();
  for (let index = boxes.length - 1; index >= 0; index--) {
    const span = spans.get(index);
    if (span) middles[index] = Math.round((span[0] + span[span.length - 1]) / 2);
    const { from = -1 } = boxes[index];
    spans.set(from, [spans.get(from)?.[0] ?? middles[index], middles[index]]);
  }
  return { middles, height };
}

function drawBox(box: NodeBox, x: number, middle: number, width: number): Markup {
  const { kind, lines, tooltip, colour, link } = box;
  const top = middle - heightOf(box) / 2;
  const fill = (each: TextLine): string => (kind === "root" ? "#fff" : !each.strong ? MUTED : link ? GREEN : INK);
  const text = lines.map(
    (each, index) =>
      markup`<text x="${x + (isEnd(box) ? MARK : PADDING)}" y="${top + 16.5 + index * LINE}" font-size="${sizeOf(each)}"
        fill="${fill(each)}"${each.strong && markup` font-weight="600"`}>${each.text}</text>`,
  );
  const frame = markup`x="${x}" y="${top}" width="${width}" height="${heightOf(box)}" rx="7"`;
  const shape = {
    root: markup`<rect ${frame} fill="${GREEN}"/>`,
    branch: markup`<rect ${frame} fill="#fff" stroke="${RULE}"/>`,
    answer: markup`<circle cx="${x + 7}" cy="${middle}" r="6" fill="${colour}"/>`,
    folded: markup`<path d="M${x + 2} ${middle - 6}l10 6l-10 6z" fill="${GREEN}"/>`,
  }[kind];
  const content: Content = [tooltip !== undefined && markup`<title>${tooltip}</title>`, shape, text];
  return link ? markup`<a href="#part-${link}">${content}</a>` : markup`<g>${content}</g>`;
}

/** One part of the tree, growing from left to right, each branch as thick as the rows that take it. */
export async function treePicture(part: TreePart, facts: ReportFacts): Promise<Picture> {
  const boxes = boxesOf(part, facts);
  const { middles, height } = await placeBoxes(boxes);
  const widths: number[] = [];
  for (const box of boxes) {
    const text = Math.max(...box.lines.map((each) => textWidth(each.text, sizeOf(each))));
    widths[box.rank] = Math.max(
      widths[box.rank] ?? 0,
      text + (isEnd(box) ? MARK + (box.lines.length > 2 ? PADDING : 0) : 2 * PADDING),
    );
  }
  const lefts = [1];
  for (const [rank, width] of widths.entries()) lefts.push(lefts[rank] + width + GAP);

  const stems = boxes.map((box, index) => {
    if (box.from === undefined) return undefined;
    const start = lefts[boxes[box.from].rank + 1] - GAP;
    const end = lefts[box.rank];
    const [from, to] = [middles[box.from], middles[index]];
    if (isEnd(box)) return markup`<path d="M${start} ${from}H${end - 3}" stroke="#9aa8a0" stroke-dasharray="1.5 3.5"/>`;
    const bend = (start + end) / 2;
    return markup`<path d="M${start - 2} ${from}C${bend} ${from} ${bend} ${to} ${end + 2} ${to}" stroke-width="${(1.2 + 9 * box.share).toFixed(1)}"/>`;
  });
  return {
    title: `The decision tree for ${facts.model.target}`,
    width: lefts[widths.length] - GAP,
    height,
    body: [
      markup`<g fill="none" stroke="#9dbfae">${stems}</g>`,
      boxes.map((box, index) => drawBox(box, lefts[box.rank], middles[index], widths[box.rank])),
    ],
  };
}
