// The page's sections that show the tree and list its rules.

import type { ColumnCondition } from "../review/conditions.ts";
import { conditionsAt, type LeafPrediction, rankedLeaves, rulesOf } from "../review/outline.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import type { ReportFacts } from "./facts.ts";
import { svg } from "./look.ts";
import { bar, type Content, type Markup, markup, named, table } from "./markup.ts";
import { partsOf, type TreePart, type Twig } from "./parts.ts";
import { answerPhrase, colourOf, evidencePhrase, foldPhrase, fullPhrase } from "./phrases.ts";
import { treePicture } from "./tree-picture.ts";

const PAGE_ROOM = { ends: 14, depth: 4 };
const MOST_PARTS = 150;
const MAIN_RULES = 10;

function clause(condition: ColumnCondition, facts: ReportFacts): Markup {
  return markup`${named(condition.column)} is <span class="value">${fullPhrase(condition, facts, 8)}</span>`;
}

function clauses(conditions: readonly ColumnCondition[], facts: ReportFacts): Content {
  if (conditions.length === 0) return "Always";
  return conditions.map(
    (condition, index) =>
      markup`<span class="clause">${index > 0 && markup`<i>and</i> `}${clause(condition, facts)}</span> `,
  );
}

function answer(verdict: LeafPrediction, facts: ReportFacts): Markup {
  const colour = colourOf(verdict.answer ?? verdict.to, facts);
  return markup`<b class="answer" style="--colour:${colour}">${answerPhrase(verdict, facts)}</b>`;
}

/** The same part as nested lists, for a narrow screen. A part is only a few levels deep. */
function twigItem({ index, depth, children, folded }: Twig, facts: ReportFacts): Content {
  const branch = facts.outline[index];
  const { condition, verdict } = branch;
  const fold =
    folded && (folded.part ? markup`<a href="#part-${folded.part}">${foldPhrase(folded)}</a>` : foldPhrase(folded));
  const rest =
    children.length > 0
      ? markup`<ul>${children.map((child) => twigItem(child, facts))}</ul>`
      : markup`<p>${verdict ? answer(verdict, facts) : fold} <small>${evidencePhrase(branch, verdict ?? {}, facts)}</small></p>`;
  return depth === 0 ? rest : markup`<li>${condition ? clause(condition, facts) : "always"}${rest}</li>`;
}

async function drawPart(part: TreePart, facts: ReportFacts): Promise<Markup> {
  return markup`<figure class="tree">${svg(await treePicture(part, facts))}<div class="twigs">${twigItem(part[0], facts)}</div></figure>`;
}

function whichTree({ model, tree }: ReportFacts): string {
  return `tree ${model.trees.indexOf(tree) + 1} of ${figureText(model.trees.length)}`;
}

export async function treeSection(facts: ReportFacts): Promise<Markup> {
  const { model, outline } = facts;
  const [first, ...rest] = partsOf(outline, PAGE_ROOM, MOST_PARTS);
  const total = model.labels.length > 0 ? "a label's score" : "the value";
  const role =
    model.ensemble?.combine === "sum" || model.ensemble?.link === "softmax"
      ? `it only adds to ${total}, or takes from it`
      : "it is only one voice in the answer";
  const further: Markup[] = [];
  for (const [place, part] of rest.entries()) {
    const conditions = conditionsAt(model, facts.tree, outline[part[0].index].node);
    further.push(markup`<div class="part" id="part-${place + 2}"><h3>Part ${place + 2}</h3>
      <p>Where ${clauses(conditions, facts)}</p>${await drawPart(part, facts)}</div>`);
  }
  return markup`<p>${model.ensemble && `This is ${whichTree(facts)}, and ${role}. `}Follow the branch that
    fits a ${unitOf(model)} at each fork until you reach an answer.<span class="wide"> Thicker branches carry more ${unitOf(model)}s.</span>
    ${rest.length > 0 && "The busiest branches are shown here, and the others go on in numbered parts."}</p>
    ${await drawPart(first, facts)}
    ${rest.length > 0 && markup`<details><summary>The rest of the tree, in ${counted(rest.length, "part")}</summary>${further}</details>`}`;
}

export function rulesSection(facts: ReportFacts): Markup {
  const unit = unitOf(facts.model);
  const all = rankedLeaves(facts.outline);
  const main = rulesOf(facts.model, facts.tree, all.slice(0, MAIN_RULES));
  const covered = main.reduce((sum, { rows = 0 }) => sum + rows, 0) / facts.data.rows;
  const quality = main[0].confidence !== undefined ? ["Right"] : main[0].error !== undefined ? ["Off by"] : [];
  const rows = main.map((rule) => {
    const { conditions, support = 0, confidence, error } = rule;
    const figure =
      confidence !== undefined ? percentText(confidence) : error === undefined ? "–" : figureText(error, 3);
    const cells = [clauses(conditions, facts), answer(rule, facts), bar(support, percentText(support))];
    return [...cells, ...quality.map((title) => markup`<span data-title="${title}">${figure}</span>`)];
  });
  const scope =
    all.length > main.length
      ? `These ${main.length} of its ${figureText(all.length)} rules cover ${percentText(covered)} of the ${unit}s.`
      : "These are all of them.";
  return markup`<p>Each way through ${facts.model.ensemble ? whichTree(facts) : "the tree"} is a rule, and every ${unit} meets exactly one. ${scope}</p>
    <div class="rules">${table(["If", "Then", `Share of ${unit}s`, ...quality], rows, 2)}</div>`;
}
