// Graphviz places the boxes, and they are drawn here: it has no font metrics for most scripts, so it cannot size them.

import { Graphviz } from "@hpcc-js/wasm-graphviz";
import type { ReportFacts } from "./facts.ts";
import { GREEN, INK, MUTED, type Picture, RULE } from "./look.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import type { TreePart } from "./parts.ts";
import {
  boxesOf,
  GAP,
  heightOf,
  isEnd,
  LINE,
  MARK,
  type NodeBox,
  PADDING,
  ranksOf,
  sizeOf,
  type TextLine,
} from "./tree-boxes.ts";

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
    // The rectangle takes the clicks that fall between the letters.
    folded: markup`<rect ${frame} fill="#fff"/><path d="M${x + 2} ${middle - 6}l10 6l-10 6z" fill="${GREEN}"/>`,
  }[kind];
  const content: Content = [tooltip !== undefined && markup`<title>${tooltip}</title>`, shape, text];
  return link ? markup`<a href="#part-${link}">${content}</a>` : markup`<g>${content}</g>`;
}

/** One part of the tree, growing from left to right, each branch as thick as the rows that take it. */
export async function treePicture(part: TreePart, facts: ReportFacts): Promise<Picture> {
  const boxes = boxesOf(part, facts);
  const { middles, height } = await placeBoxes(boxes);
  const { widths, lefts, width } = ranksOf(boxes);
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
    width,
    height,
    body: [
      markup`<g fill="none" stroke="#9dbfae">${stems}</g>`,
      boxes.map((box, index) => drawBox(box, lefts[box.rank], middles[index], widths[box.rank])),
    ],
  };
}
