// Draws a tree before and after pruning.

import type { Tree } from "../model/model.ts";
import { leafCount } from "../model/tree.ts";
import { counted } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { GREEN, MUTED, type Picture } from "./look.ts";
import { type Content, markup } from "./markup.ts";

/** The tree as it was grown, and the indices of its nodes that pruning kept. */
export interface Unpruned {
  readonly facts: ReportFacts;
  readonly kept: ReadonlySet<number>;
}

/** A tree with more leaves is drawn without its text. */
const MOST_LABELLED = 24;
const BRANCHES_WIDTH = 720;
const HEADING_WIDTH = 240;
const LEVEL = 18;
const TALLEST = 420;
const HEADER = 46;
const GAP = 28;
const PRUNED = "#b9a79a";

/** Only the branches, from the root down, with the leaves evenly spaced. */
function branchesOf({ nodes }: Tree, kept: ReadonlySet<number>, width: number): Pick<Picture, "height" | "body"> {
  const depths = [0];
  const across: number[] = [];
  let leaves = 0;
  for (const [index, node] of nodes.entries()) {
    if (node.kind === "leaf") across[index] = 0.5 + leaves++;
    else for (const child of [node.left, node.right]) depths[child] = depths[index] + 1;
  }
  const deepest = depths.reduce((most, depth) => Math.max(most, depth));
  const level = Math.min(LEVEL, TALLEST / deepest);
  const x = (index: number): string => (4 + ((width - 8) * across[index]) / leaves).toFixed(1);
  const y = (index: number): string => (4 + level * depths[index]).toFixed(1);
  const forks = { kept: "", pruned: "" };
  const ends: Content[] = [];
  for (let index = nodes.length - 1; index >= 0; index--) {
    const node = nodes[index];
    const stays = node.kind === "split" && kept.has(node.left);
    if (node.kind === "split") {
      const { left, right } = node;
      across[index] = (across[left] + across[right]) / 2;
      forks[stays ? "kept" : "pruned"] += `M${x(left)} ${y(left)}V${y(index)}H${x(right)}V${y(right)}`;
    }
    if (kept.has(index) && !stays) ends.push(markup`<circle cx="${x(index)}" cy="${y(index)}" r="3" fill="${GREEN}"/>`);
  }
  const body = markup`<path d="${forks.pruned}" fill="none" stroke="${PRUNED}" stroke-width="0.8"/>
    <path d="${forks.kept}" fill="none" stroke="${GREEN}" stroke-width="2"/>${ends}`;
  return { height: Math.ceil(level * deepest) + 8, body };
}

function panel(top: number, when: string, { model }: ReportFacts, note: string, body: Content): Content {
  return markup`<g transform="translate(0 ${top})">
    <text y="15" font-size="14" font-weight="600">${when} pruning: ${counted(leafCount(model), "leaf", "leaves")}</text>
    <text y="33" font-size="12" fill="${MUTED}">${note}</text><g transform="translate(0 ${HEADER})">${body}</g></g>`;
}

export async function pruningPicture(
  { facts: grown, kept }: Unpruned,
  facts: ReportFacts,
  drawTree: (facts: ReportFacts) => Promise<Picture>,
): Promise<Picture> {
  const after = await drawTree(facts);
  const labelled = leafCount(grown.model) <= MOST_LABELLED ? await drawTree(grown) : undefined;
  const width = Math.max(after.width, labelled?.width ?? BRANCHES_WIDTH, HEADING_WIDTH);
  const before = labelled ?? branchesOf(grown.tree, kept, width);
  const key = labelled ? "As it was grown" : "The thick green branches were kept, and each dot became a leaf";
  const removed = `${counted(leafCount(grown.model) - leafCount(facts.model), "split")} removed`;
  const top = HEADER + before.height + GAP;
  return {
    title: `The tree for ${facts.model.target}, before and after pruning`,
    width,
    height: top + HEADER + after.height,
    body: [panel(0, "Before", grown, key, before.body), panel(top, "After", facts, removed, after.body)],
  };
}
