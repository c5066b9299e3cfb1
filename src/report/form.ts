// The page's form, which runs the generated predictor on values that a reader types.

import { TIME_RANGE } from "../calendar.ts";
import { readable } from "../emit/js/es5.ts";
import { openScope } from "../emit/js/scope.ts";
import { declareRowParser } from "../emit/js/text-input.ts";
import { inputsRead, isComputed, missingNumbers } from "../model/features.ts";
import type { Model, Node, NumberInput } from "../model/model.ts";
import { featuresTested } from "../model/tree.ts";
import { isSumCondition } from "../review/conditions.ts";
import { timestampText } from "../review/definitions.ts";
import { ruleCountText } from "../review/rules.ts";
import { targetAmount } from "./amounts.ts";
import type { PageFacts } from "./facts.ts";
import { knownRange } from "./limits.ts";
import { type Markup, markup, named } from "./markup.ts";
import { answerPhrase, evidencePhrase, phrase } from "./phrases.ts";
import { trainingWeights } from "./weights.ts";

/** A number as the training table would spell it. A bare percentage may be taken for a fraction, so it has its sign. */
function cellText(value: number, { decimal, unit }: NumberInput): string {
  const digits = String(Math.abs(value) >= 1e6 ? value : Number(value.toPrecision(6)));
  return `${digits.replace(".", decimal ?? ".")}${unit === "%" ? unit : ""}`;
}

/** The form starts from each column's median or commonest category. */
function field({ model, data }: PageFacts, feature: number): Markup {
  const column = data.columns[feature];
  const present = column.values.filter((value) => (column.kind === "number" ? Number.isFinite(value) : value >= 0));
  if (column.kind === "number") {
    const median = present.sort().at(present.length >> 1);
    if (model.inputs[feature].kind === "timestamp") {
      const [first, last] = TIME_RANGE.map(timestampText);
      return markup`<label class="time">${named(column.name)}<input type="datetime-local" step="1" min="${first}" max="${last}"
        value="${median !== undefined && timestampText(median)}"></label>`;
    }
    // A browser's own number field drops the keys that it does not know, and so reads `0,1` as 1.
    const value = median !== undefined && cellText(median, model.inputs[feature] as NumberInput);
    return markup`<label>${named(column.name)}<input type="text" spellcheck="false" value="${value}" placeholder="missing"></label>`;
  }
  const counts = new Int32Array(column.categories.length);
  for (const code of present) counts[code]++;
  const commonest = counts.reduce((best, count, code) => (count > counts[best] ? code : best), 0);
  const options = column.categories.map(
    (name, code) => markup`<option${code === commonest && " selected"}>${name}</option>`,
  );
  const other = model.inputs[feature].kind !== "boolean" && markup`<option>(something else)</option>`;
  return markup`<label>${named(column.name)}<select>${options}${other}<option>(missing)</option></select></label>`;
}

export function formSection(facts: PageFacts): Markup {
  const { model } = facts;
  return markup`<section id="form"><h2>Try it</h2><p>Change a value to see the prediction, or clear one to leave it missing. The model runs in your
    browser, and nothing is sent anywhere.</p>
    <div class="trial"><form autocomplete="off">${inputsRead(model).map((feature) => field(facts, feature))}</form>
    <div class="result" aria-live="polite"><p class="aside">Predicted ${named(model.target)}</p><output id="answer"></output>
    <p id="chance"></p><div id="cautions"></div><h3>${model.ensemble && !model.rules ? "Its path through the tree above" : "Because"}</h3><ol id="path"></ol>
    <p class="aside" id="evidence"></p></div></div></section>`;
}

function withNodes({ inputs, features }: Model, nodes: readonly Node[]): Model {
  return { task: "regression", target: "branch", inputs, features, labels: [], trees: [{ nodes, output: 0 }] };
}

interface Branch {
  readonly parent: number;
  readonly column?: string;
  readonly sum?: true;
  readonly phrase?: string;
  readonly evidence?: string;
}

/** Adds a chain of branches from the root for each rule, and gives the place of each chain's end. */
function addRuleBranches(branches: Branch[], { givenRules, model }: PageFacts): number[] {
  return givenRules.map((rule, place) => {
    let parent = 0;
    for (const condition of rule.conditions)
      parent = branches.push({ parent, column: condition.column, phrase: phrase(condition, model, 5) }) - 1;
    return branches.push({ parent, evidence: `This is given rule ${place + 1}: ${ruleCountText(rule)}` }) - 1;
  });
}

/** The rules and the drawn tree as a model that answers with the branch that a row ends on. */
function branchFinder({ model, tree, outline }: PageFacts, ruleEnds: readonly number[]): Model {
  const places = new Map(outline.map(({ node }, place) => [node, place]));
  const nodes = tree.nodes.map((node, index) =>
    node.kind === "split" ? node : { kind: node.kind, value: places.get(index) ?? 0 },
  );
  const rules = model.rules?.map((rule, place) => ({ ...rule, value: ruleEnds[place] }));
  return { ...withNodes(model, nodes), ...(rules && { rules }) };
}

/** A model that answers 1 when a computed feature has a value, and 0 when it is missing. */
function presenceCheck(model: Model, feature: number): Model {
  return withNodes(model, [
    { kind: "split", test: { kind: "number", feature, threshold: Infinity, missing: "right" }, left: 1, right: 2 },
    { kind: "leaf", value: 1 },
    { kind: "leaf", value: 0 },
  ]);
}

/** An expression for the function that `--input text` generates, from a row of strings to its readings. */
function rowParser(source: Model): string {
  // `predict` takes `1.200` for 1200 only in a file that shows decimal commas, which one typed value cannot.
  const inputs = source.inputs.map((input) =>
    "decimal" in input && input.decimal ? { ...input, grouped: undefined } : input,
  );
  const model = { ...source, inputs };
  const scope = openScope(model, { name: "report", input: "text" }, "module");
  const name = declareRowParser(scope, model);
  return `(function () {\n${scope.internals.map(readable).join("")}return ${name};\n})()`;
}

/** Defines `report`, which templates/report/form.js reads. */
export async function formData(facts: PageFacts): Promise<string> {
  const { model, outline } = facts;
  const fields = inputsRead(model).map((feature) => ({
    ...model.features[feature],
    missingNumbers: missingNumbers(model.inputs[feature]),
    range: knownRange(facts, feature),
  }));
  const branches = outline.map((branch): Branch => {
    const { parent, condition, verdict } = branch;
    const speaker = model.ensemble ? "This tree" : "This rule";
    const says =
      verdict && (model.ensemble || verdict.linear) ? `${speaker} says ${answerPhrase(verdict, facts)}` : speaker;
    return {
      parent,
      column: condition?.column,
      sum: isSumCondition(condition) || undefined,
      phrase: condition && phrase(condition, model, 5),
      evidence: verdict && `${says}: ${evidencePhrase(branch, verdict, facts)}`,
    };
  });
  const ruleEnds = addRuleBranches(branches, facts);
  const module = async (of: Model): Promise<string> =>
    `(function (exports) {\n${await facts.generate(of)}return exports;\n})({})`;
  const tested = featuresTested({ rules: model.rules, trees: [facts.tree] }).filter((feature) =>
    isComputed(model.features[feature]),
  );
  const checks: string[] = [];
  for (const feature of tested) {
    checks.push(`[${JSON.stringify(model.features[feature].name)}, ${await module(presenceCheck(model, feature))}]`);
  }
  const probability = trainingWeights(model) ? "weighted probability" : "probability";
  const [before, after] = targetAmount("\n", model).split("\n");
  const script = `const report = ${JSON.stringify({ fields, branches, probability, unit: { before, after } })};
report.parseRow = ${rowParser(model)};
report.predictor = ${await module(model)};
report.finder = ${await module(branchFinder(facts, ruleEnds))};
report.computed = new Map([${checks.join(", ")}]);\n`;
  // These would end the script or change how it is read. They can only be in a string or a comment, where `\x3c` is `<`.
  return script.replace(/<(?=\/?script|!--)/gi, "\\x3c");
}
