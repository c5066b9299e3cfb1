// A small model over a formula and a weekday, with a table that it predicts without a mistake.

import { withInputs } from "../../src/model/features.ts";
import { tableFromColumns } from "../../src/workflow/files/table.ts";
import { atMost, leaf, numberFeature, treeOf } from "./models.ts";

const computed = Object.entries({
  ts_hour: ["hour", "ts"],
  ts_weekday: ["weekday", "ts"],
  power: ["*", "torque", "speed"],
}).map(([name, formula]) => ({ ...numberFeature(name), formula }));

export const shifts = {
  model: {
    task: "classification",
    target: "state",
    ...withInputs([{ kind: "timestamp", name: "ts" }, numberFeature("torque"), numberFeature("speed")], computed),
    labels: ["high", "low", "off"],
    trees: [treeOf(atMost(4, 5.5, atMost(5, 10, leaf(1), leaf(0)), leaf(2)))],
  },
  table: tableFromColumns({
    ts: ["2024-03-08 09:30", "2024-03-08 23:59", "2024-03-09 00:00"],
    torque: [2, 4, 1],
    speed: [3, 5, 1],
    state: ["low", "high", "off"],
  }),
};
