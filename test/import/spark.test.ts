import { expect, test } from "vitest";
import { importModel } from "../../src/workflow/import.ts";
import { scratch } from "../support/command.ts";
import { caseNamed, imported } from "./saved.ts";

const NAME = "spark-4.1/boosted-thresholds";

const metadata = (kind, paramMap = {}) => JSON.stringify({ class: `org.apache.spark.ml.${kind}`, paramMap });

/** The recorded model's files, moved into `folder`. */
function filesUnder(folder) {
  const { file, files } = caseNamed(NAME);
  return Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path.replace(file, folder), bytes]));
}

function pipelineEndingIn(stage) {
  return scratch({
    "metadata/part-00000": metadata("PipelineModel", { stageUids: ["model", "last"] }),
    ...filesUnder("stages/0_model"),
    "stages/1_last/metadata/part-00000": stage,
  });
}

test("a tuned model is its best model", async () => {
  const folder = scratch({ "metadata/part-00000": metadata("tuning.CrossValidatorModel"), ...filesUnder("bestModel") });
  expect(await importModel(folder)).toEqual((await imported(NAME)).model);
});

test("an IndexToString on the prediction names the labels", async () => {
  const stage = metadata("feature.IndexToString", { inputCol: "prediction", labels: ["stays", "leaves"] });
  expect((await importModel(pipelineEndingIn(stage))).labels).toEqual(["stays", "leaves"]);
});

test("any other stage after the model is refused by name", async () => {
  await expect(importModel(pipelineEndingIn(metadata("feature.Binarizer")))).rejects.toThrow(/"Binarizer"/);
});
