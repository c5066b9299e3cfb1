// Adds the rules to a training context: the rows that they answer, and what they take of each budget.

import { EspalierError } from "../../error.ts";
import { inputsRead } from "../../model/features.ts";
import type { RuleCount } from "../../model/model.ts";
import { rulePlaces } from "../../model/rules.ts";
import { countRuleRows } from "../../review/rules.ts";
import { counted } from "../../text.ts";
import type { Plan, TrainingContext } from "../../train/plan.ts";
import type { Prepared } from "./prepare.ts";
import { bindRules } from "./rules.ts";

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
    throw new EspalierError("the rules answer every row, which leaves none to learn from.", {
      remedy: "Narrow a --rule, or leave out the last one.",
    });
  }
  return {
    context: { ...context, ruled: { rules, inputs, places }, cost: cost && ((model) => cost({ rules, ...model })) },
    counts: countRuleRows({ rules }, dataset),
    notices,
  };
}
