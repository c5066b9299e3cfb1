// Adds the rules to a training context: the rows that they answer, and what they take of each budget.

import { EspalierError, quote } from "../../error.ts";
import { inputsRead } from "../../model/features.ts";
import type { Rule, RuleCount } from "../../model/model.ts";
import { rulePlaces } from "../../model/rules.ts";
import { countRuleRows } from "../../review/rules.ts";
import { counted, percentText } from "../../text.ts";
import type { Plan, TrainingContext } from "../../train/plan.ts";
import type { Prepared } from "./prepare.ts";
import { bindRules } from "./rules.ts";

/** No threshold finds a row that a rule gives another label. `places` has each row's rule. */
function checkRecall(
  { data, schema }: TrainingContext,
  rules: readonly Rule[],
  places: Int32Array,
  { goal }: Plan,
): void {
  if (!goal || !("recall" in goal)) return;
  let [all, reachable] = [0, 0];
  places.forEach((place, row) => {
    if (data.targets[row] !== goal.label) return;
    const weight = data.weights?.[row] ?? 1;
    all += weight;
    if (place < 0 || rules[place].value === goal.label) reachable += weight;
  });
  if (!(reachable / all < goal.recall)) return;
  throw new EspalierError(
    `--threshold cannot reach a recall of ${goal.recall}: the rules give another answer to ${percentText(1 - reachable / all)} of the rows of ${quote(String(schema.labels[goal.label]))}.`,
    { remedy: "Narrow a --rule, or ask for a lower recall." },
  );
}

export function ruledContext(
  context: TrainingContext,
  { rules: written, dataset }: Prepared,
  plans: readonly Plan[],
): { context: TrainingContext; counts: RuleCount[]; notices: string[] } {
  const { schema, cost } = context;
  const { rules, notices } = bindRules(schema, written);
  const inputs = inputsRead({ features: schema.features, rules, trees: [] });
  if (plans.some(({ maxColumns }) => maxColumns < inputs.length)) {
    throw new EspalierError(`the rules read ${counted(inputs.length, "column")}, which is more than --max-columns.`, {
      remedy: `Give --max-columns ${inputs.length} or more.`,
    });
  }
  const places = rulePlaces(rules, dataset.columns, dataset.rows);
  if (!places.includes(-1)) {
    throw new EspalierError("the rules cover every row, which leaves none to learn from.", {
      remedy: "Narrow a --rule, or leave out the last one.",
    });
  }
  checkRecall(context, rules, places, plans[0]);
  return {
    context: { ...context, ruled: { rules, inputs, places }, cost: cost && ((model) => cost({ rules, ...model })) },
    counts: countRuleRows({ rules }, dataset),
    notices,
  };
}
