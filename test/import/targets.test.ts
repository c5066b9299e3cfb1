import { join } from "node:path";
import { expect, test } from "vitest";
import { writeOutputs } from "../../src/workflow/generate.ts";
import { verify } from "../../src/workflow/verify.ts";
import { need, scratch } from "../support/command.ts";
import { imported } from "./saved.ts";

// One for each arithmetic, link and kind of threshold that only an import makes.
test.for([
  "xgboost-3.4/nearly-even.json",
  "xgboost-3.4/many.json",
  "xgboost-3.4/reg-gamma.json",
  "lightgbm-4.7/one-against-all.txt",
  "lightgbm-4.7/cross_entropy_lambda.txt",
  "lightgbm-4.7/sqrt.txt",
  "lightgbm-4.7/zero-as-missing.txt",
  "sklearn-1.9/boosting-even.json",
  "spark-4.1/forest-many",
  "spark-4.1/tree-many",
])("%s gives the same answers as JavaScript and as C", async (name, context) => {
  need(context, "gcc");
  const { model } = await imported(name);
  const folder = scratch();
  const files = ["model.mjs", "model.h"].map((file) => join(folder, file));
  await writeOutputs(model, files, { probabilities: model.task === "classification" });
  expect((await verify(model, files)).files.map((file) => file.status)).toEqual(["passed", "passed"]);
});
