// The page's sections that show the tree and list its rules.

import type { Model } from "../model/model.ts";
import type { ColumnCondition } from "../review/conditions.ts";
import { conditionsAt, type LeafPrediction, rankedLeaves, rulesOf } from "../review/outline.ts";
import { ruleCountText } from "../review/rules.ts";
import { unitOf } from "../review/windows.ts";
import { counted, figureText, percentText } from "../text.ts";
import { targetAmount } from "./amounts.ts";
import { addsUp, averagesValues } from "./ensembles.ts";
import type { ReportFacts } from "./facts.ts";
import { svg } from "./look.ts";
import { bar, type Content, type Markup, markup, named, table } from "./markup.ts";
import { partsOf, type TreePart, type Twig } from "./parts.ts";
import {
  answerPhrase,
  colourOf,
  evidencePhrase,
  foldPhrase,
  forkPhrases,
  fullPhrase,
  impurityPhrases,
  phrase,
} from "./phrases.ts";
import { boxesOf, ranksOf, SIZE } from "./tree-boxes.ts";
import { treePicture } from "./tree-picture.ts";

const PART_ROOM = { ends: 14, depth: 4 };
const MOST_PARTS = 150;
const MAIN_RULES = 10;
const MOST_CATEGORIES = 12;
/** The pixels that a printed page has for a picture, and how far one may shrink with its text still at 8.5 px. */
const PAPER = { width: 685, height: 900 };
const LEAST_SCALE = 8.5 / SIZE.plain;

function clause(column: string, value: string): Markup {
  return markup`${named(column)} is <span class="value">${value}</span>`;
}

export function clauses(conditions: readonly ColumnCondition[], facts: ReportFacts): Content {
  if (conditions.length === 0) return "Always";
  return conditions.map(
    (condition, index) =>
      markup`<span class="clause">${index > 0 && markup`<i>and</i> `}${clause(condition.column, fullPhrase(condition, facts, MOST_CATEGORIES))}</span> `,
  );
}

function answer(verdict: LeafPrediction, facts: ReportFacts): Markup {
  const colour = colourOf(verdict.answer ?? verdict.to, facts);
  return markup`<b class="answer" style="--colour:${colour}">${answerPhrase(verdict, facts)}</b>`;
}

/** The same part as nested lists, for where its picture would be too small. A part is never deep. */
function twigItem({ index, depth, children, folded, takesRest = false }: Twig, facts: ReportFacts): Content {
  const branch = facts.outline[index];
  const { condition, verdict } = branch;
  const fold =
    folded && (folded.part ? markup`<a href="#part-${folded.part}">${foldPhrase(folded)}</a>` : foldPhrase(folded));
  const rest =
    children.length > 0
      ? markup`<ul>${children.map((child) => twigItem(child, facts))}</ul>`
      : markup`<p>${verdict ? answer(verdict, facts) : fold} <small>${evidencePhrase(branch, verdict ?? {}, facts)}</small></p>`;
  const impurity = impurityPhrases(branch, facts).map((text) => markup` <small>${text}</small>`);
  if (depth === 0) return [impurity, rest];
  const asks = condition ? clause(condition.column, forkPhrases(condition, takesRest, facts).join(", ")) : "always";
  return markup`<li>${asks}${impurity}${rest}</li>`;
}

/** A part as a picture and as lists. Its own style shows the lists wherever the picture would shrink too far. */
async function drawPart(part: TreePart, number: number, facts: ReportFacts): Promise<Markup> {
  const picture = await treePicture(part, facts);
  const lists = markup`<div class="twigs">${twigItem(part[0], facts)}</div>`;
  if (LEAST_SCALE * picture.height > PAPER.height) return markup`<figure class="tree">${lists}</figure>`;
  const least = Math.max(Math.ceil(LEAST_SCALE * picture.width), 480);
  return markup`<figure class="tree"><style>@container (width >= ${least}px) { #part-${number} .drawing { display: block }
    #part-${number} .twigs { display: none } }</style><div class="drawing">${svg(picture)}
    ${number === 1 && markup`<p class="aside">Thicker branches carry more ${unitOf(facts.model)}s.</p>`}</div>${lists}</figure>`;
}

function whichTree({ model, tree }: ReportFacts): string {
  return `tree ${model.trees.indexOf(tree) + 1} of ${figureText(model.trees.length)}`;
}

function roleOf(model: Model): string {
  if (averagesValues(model)) return "the model's prediction is the average of all the trees' predictions";
  if (!addsUp(model)) return "it is only one vote in the prediction";
  return `it only adds to ${model.labels.length > 0 ? "a label's score" : "the value"}, or takes from it`;
}

function givenRulesPart(facts: ReportFacts): Content {
  if (facts.givenRules.length === 0) return undefined;
  const rows = facts.givenRules.map((rule) => [
    // A rule says what it does with a missing value whether or not this table has one.
    clauses(rule.conditions, { ...facts, gaps: new Set(rule.conditions.map(({ column }) => column)) }),
    answer(rule, facts),
    ruleCountText(rule),
  ]);
  return markup`<h3>Rules that are tried first</h3><p>These were given, and not learned. The first that fits a row gives its prediction.</p>
    <div class="rules">${table(["If", "Then", "In this table"], rows, 3)}</div><h3>Where none of them fits</h3>`;
}

/** The top of the tree, and an appendix with its other parts. Those are never hidden, so they print and can be linked to. */
export async function treeSections(facts: ReportFacts): Promise<{ top: Markup; appendix: Markup }> {
  const { model, outline } = facts;
  const fits = (part: TreePart): boolean => LEAST_SCALE * ranksOf(boxesOf(part, facts)).width <= PAPER.width;
  const parts = partsOf(outline, { ...PART_ROOM, fits }, MOST_PARTS);
  const origins = new Map(parts.flatMap((part, place) => part.map(({ folded }) => [folded?.part, place + 1])));
  const further: Markup[] = [];
  for (let number = 2; number <= parts.length; number++) {
    const [part, origin] = [parts[number - 1], origins.get(number)];
    const conditions = conditionsAt(model, facts.tree, outline[part[0].index].node);
    further.push(markup`<div class="part" id="part-${number}"><h3>Part ${number}</h3>
      <p>From <a href="#part-${origin}">Part ${origin}</a>, where ${clauses(conditions, facts)}</p>${await drawPart(part, number, facts)}</div>`);
  }
  const divided = further.length > 0;
  const top = markup`${givenRulesPart(facts)}<p>${model.ensemble && `This is ${whichTree(facts)}, and ${roleOf(model)}. `}Follow the branch that
    fits a ${unitOf(model)} at each fork until you reach a prediction.
    ${divided && `The busiest branches are shown here, and the others go on in ${counted(further.length, "more part")} at the end of this report.`}
    ${facts.impurities && `Impurity is how mixed the training ${unitOf(model)}s at a branch were: at 0 they all had the same outcome.`}</p>
    <div id="part-1">${divided && markup`<h3>Part 1</h3>`}${await drawPart(parts[0], 1, facts)}</div>`;
  return {
    top,
    appendix: markup`${divided && markup`<section id="parts"><h2>The rest of the tree</h2>${further}</section>`}`,
  };
}

export function rulesSection(facts: ReportFacts): Markup {
  const unit = unitOf(facts.model);
  const all = rankedLeaves(facts.outline);
  const main = rulesOf(facts.model, facts.tree, all.slice(0, MAIN_RULES));
  const covered = main.reduce((sum, { rows = 0 }) => sum + rows, 0) / (facts.outline[0].rows || 1);
  const measures = main[0].confidence !== undefined ? ["Right"] : main[0].error !== undefined ? ["Off by"] : [];
  const quality = measures.map((title) => (facts.data.weights ? `${title} (weighted)` : title));
  const rows = main.map((rule) => {
    const { conditions, support = 0, confidence, error } = rule;
    const figure =
      confidence !== undefined
        ? percentText(confidence)
        : error === undefined
          ? "–"
          : targetAmount(figureText(error, 3), facts.model);
    const cells = [clauses(conditions, facts), answer(rule, facts), bar(support, percentText(support))];
    return [...cells, ...quality.map((title) => markup`<span data-title="${title}">${figure}</span>`)];
  });
  const scope =
    all.length > main.length
      ? `These ${main.length} of its ${figureText(all.length)} rules cover ${percentText(covered)} of the ${unit}s.`
      : "These are all of them.";
  const cut = main.some(({ conditions }) =>
    conditions.some((each) => phrase(each, facts.model) !== phrase(each, facts.model, MOST_CATEGORIES)),
  );
  return markup`<p>Each way through ${facts.model.ensemble ? whichTree(facts) : "the tree"} is a rule, and every ${unit} ${facts.model.rules && "that no given rule fits "}meets exactly one. ${scope}
    ${cut && "Long lists are shortened here; the tree shows where every value goes."}</p>
    <div class="rules">${table(["If", "Then", `Share of ${unit}s`, ...quality], rows, 2)}</div>`;
}
