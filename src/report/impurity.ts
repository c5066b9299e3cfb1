// The impurity that training recorded at each node of a tree.

import { EspalierError } from "../error.ts";
import type { Model, Tree } from "../model/model.ts";
import { figureText } from "../text.ts";

/** One text per node. Fails for a tree that records none. */
export function impuritiesOf(model: Model, { nodes }: Tree): string[] {
  return nodes.map(({ statistics }) => {
    if (statistics?.impurity !== undefined) return `impurity ${figureText(statistics.impurity, 3)}`;
    const problem = model.ensemble ? "this ensemble's trees record no impurity." : "this model records no impurity.";
    throw new EspalierError(problem, {
      remedy: "Leave out --impurity, or give the .json file of a single trained tree.",
    });
  });
}
