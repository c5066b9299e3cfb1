import { join } from "node:path";
import { expect, test } from "vitest";
import { EspalierError } from "../../src/error.ts";
import { importModel } from "../../src/workflow/import.ts";
import { scratch } from "../support/command.ts";
import { seeded } from "../support/models.ts";
import { caseNamed, imported } from "./saved.ts";

const XGBOOST = "xgboost-3.4/reg-squarederror.json";
const LIGHTGBM = "lightgbm-4.7/regression.txt";
const SKLEARN = "sklearn-1.9/boosting-huber.json";

test.each([
  [XGBOOST, '"reg:squarederror"', '"reg:novel"', /cannot import XGBoost's objective "reg:novel"/],
  [XGBOOST, '"name":"gbtree"', '"name":"gblinear"', /cannot import XGBoost's booster "gblinear"/],
  [XGBOOST, '"num_target":"1"', '"num_target":"2"', /several targets/],
  [XGBOOST, '"num_class":"0"', '"num_class":"3"', /with several classes/],
  [XGBOOST, '"left_children":[1,', '"left_children":[0,', /reaches node 0 twice/],
  [XGBOOST, '"right_children":[2,', '"right_children":[99,', /lacks node 99/],
  [XGBOOST, '"default_left":[', '"default_left":[0,', /default_left has 8 entries, not 7/],
  [XGBOOST, '"tree_info"', '"other"', /tree_info is missing/],
  [XGBOOST, /"num_feature":"5"/g, '"num_feature":"4000000000"', /num_feature is not valid/],
  ["xgboost-2.1/vector-leaves.json", '"num_class":"3"', '"num_class":"900000"', /lacks its leaves' values/],
  ["lightgbm-4.7/codes.txt", "-1:", "-1:2000000000:", /2000000\d+ codes, and the limit/],
  [LIGHTGBM, "is_linear=0", "is_linear=1", /linear leaves/],
  [LIGHTGBM, "objective=regression", "objective=novel", /cannot import LightGBM's objective "novel"/],
  [LIGHTGBM, "objective=regression", "objective=regression cube", /"regression cube"/],
  [LIGHTGBM, /Tree=1[\s\S]*end of trees/, "end of trees", /tree_sizes has 2 entries, not 1/],
  [LIGHTGBM, /\[seed[\s\S]*/, "", /cut short/],
  [LIGHTGBM, "threshold=", "threshold=x", /threshold is not valid/],
  [SKLEARN, '"huber"', '"novel"', /scikit-learn's loss "novel"/],
  [SKLEARN, /"feature":\[\d/, '"feature":[9', /reads a feature that the model does not list/],
  ["spark-4.1/boosted-two", "feature.VectorAssembler", "feature.StandardScalerModel", /Spark's "StandardScalerModel"/],
  ["spark-4.1/tree-value", "DecisionTreeRegressionModel", "LinearRegressionModel", /Spark's "LinearRegressionModel"/],
  ["spark-4.1/forest-many", '"paramMap":{', '"paramMap":{"thresholds":[1,2,1],', /forest with `thresholds`/],
  ["spark-4.1/boosted-two", '"numFeatures":5', '"numFeatures":9', /themselves vectors/],
  ["spark-4.1/boosted-value", /^PAR1[\s\S]*/, "PAR1", /not valid Parquet/],
])("%s with %s changed to %s is refused by name", async (name, from, to, message) => {
  await expect(imported(name, {}, (text) => text.replace(from, to))).rejects.toThrow(message);
});

test("a Spark folder that lacks a table names it", async () => {
  const edit = (text, file) => (file.includes("treesMetadata") ? undefined : text);
  await expect(imported("spark-4.1/boosted-value", {}, edit)).rejects.toThrow(/treesMetadata.*missing/);
});

test.each([
  ["", /not a model that espalier can import/],
  ["a,b\n1,2\n", /not a model that espalier can import/],
  ['{"trees": []}', /not a model that espalier can import/],
  ["\x80\x04\x95", /pickle.*\n.*export_sklearn/],
  ['{\n  "format": "espalier-model"}', /espalier generate/],
  ['[\n  { "nodeid": 0 }]', /XGBoost dump.*\n.*save_model/],
  ['{"name": "tree", "version": "v4"}', /LightGBM dump/],
])("a file that holds %j is told apart", async (text, message) => {
  const path = join(scratch({ model: Buffer.from(text, "latin1") }), "model");
  await expect(importModel(path)).rejects.toThrow(message);
  await expect(importModel(path)).rejects.toThrow(path);
});

test.each([
  "xgboost-3.4/two.ubj",
  "xgboost-3.4/vector-leaves.json",
  "xgboost-1.7/codes.json",
  "lightgbm-4.7/zero-as-missing.txt",
  "sklearn-1.9/histogram-many.json",
  "sklearn-1.9/forest-many.json",
  "spark-4.1/forest-many",
])("however %s is damaged, it gives a valid model or a clear error", async (name) => {
  const random = seeded(5);
  const pick = (items) => items[Math.floor(random() * items.length)];
  let refused = 0;
  for (let run = 0; run < 80; run++) {
    const victim = pick(Object.keys(caseNamed(name).files));
    const damage = (text, file) => {
      if (file !== victim) return text;
      const at = Math.floor(random() * text.length);
      return text.slice(0, at) + (run % 8 ? pick([..."-09.e ,\n\xff", "99999999"]) + text.slice(at + 1) : "");
    };
    await imported(name, {}, damage).catch((error) => {
      expect(error).toBeInstanceOf(EspalierError);
      refused++;
    });
  }
  expect(refused).toBeGreaterThan(10);
});
