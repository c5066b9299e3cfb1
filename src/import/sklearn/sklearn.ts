// Reads what templates/export_sklearn.py writes.

import { EspalierError } from "../../error.ts";
import { isRecord } from "../../json.ts";
import { validateModel } from "../../model/validate.ts";
import { modelOf } from "../naming.ts";
import { checkLengths, parse, type SourceColumn, type SourceModel } from "../source.ts";
import { versionNotices } from "../versions.ts";
import { lightgbmOf, xgboostOf } from "./boosters.ts";
import { float32Columns, otherSpellingsOf } from "./columns.ts";
import { type Fitted, ownTreesOf } from "./estimators.ts";
import { foldPipeline } from "./fold.ts";
import { checkSample } from "./sample.ts";
import { Booster, Export, librariesOf, OwnTrees, Pipeline, PlainColumns } from "./saved.ts";

export const SKLEARN_FORMAT = "espalier-sklearn";

const ONLY_LABEL: Fitted = {
  trees: [{ nodes: [{ kind: "leaf", value: 0, shares: [1] }], output: 0 }],
  roundsInputs: true,
  ownProbabilities: true,
};

function fittedOf(saved: Export, content: unknown, features: number): Fitted {
  // Boosting fits a margin even to one class, and has no second class to give.
  if (saved.labels?.length === 1 && saved.kind !== "tree" && saved.kind !== "forest") return ONLY_LABEL;
  if (saved.kind === "xgboost") return xgboostOf(saved, parse(Booster, content));
  if (saved.kind === "lightgbm") return lightgbmOf(saved, parse(Booster, content), features);
  return ownTreesOf({ ...saved, ...parse(OwnTrees, content) });
}

/** The estimator, with trees that test the table's columns. */
function onTable(saved: Export, content: unknown): Fitted & { readonly columns: readonly SourceColumn[] } {
  if (saved.version === 1) {
    const columns = parse(PlainColumns, content).categories.map((each) => ({ categories: each ?? undefined }));
    return { ...fittedOf(saved, content, columns.length), columns };
  }
  const pipeline = parse(Pipeline, content);
  const fitted = fittedOf(saved, content, pipeline.features.length);
  const folded = foldPipeline(pipeline, fitted, saved.names);
  const scaled = pipeline.features.some(({ steps }) => steps.some((step) => "by" in step && step.kind !== "replace"));
  // Without rows there are no steps, and what a booster's own file shows of its columns' types stands.
  const columns = folded.columns.map((column, at) => ({
    ...column,
    float32: !saved.sample && fitted.columns?.[at].float32,
    boolean: !saved.sample && fitted.columns?.[at].boolean,
  }));
  return { ...fitted, trees: folded.trees, columns, roundsInputs: fitted.roundsInputs && !scaled };
}

export function readSklearn(content: unknown): SourceModel {
  if (isRecord(content) && typeof content.version === "number" && content.version > 2) {
    throw new EspalierError("a newer export_sklearn.py wrote this file.", { remedy: "Update espalier." });
  }
  const saved = parse(Export, content);
  const { names, sample } = saved;
  const { columns, trees, ensemble, roundsInputs, ownProbabilities } = onTable(saved, content);
  if (names) checkLengths(columns.length, { names });
  const inferTypes = saved.kind === "histogram" && !sample;
  const floats = inferTypes ? float32Columns(trees) : undefined;
  const source: SourceModel = {
    library: "scikit-learn",
    kind: saved.estimator,
    columns: columns.map((column, at) => ({
      ...column,
      name: names?.[at],
      ...(floats?.has(at) && { float32: true }),
      ...(inferTypes &&
        typeof column.categories === "object" && { otherSpellings: otherSpellingsOf(column.categories) }),
    })),
    labels: saved.labels ?? undefined,
    roundsInputs,
    trees,
    ensemble,
  };
  if (!sample) return { ...source, notices: librariesOf(saved).flatMap((each) => versionNotices(...each)) };
  const model = modelOf(source, {});
  validateModel(model);
  checkSample(model, saved, sample, !ownProbabilities);
  return {
    ...source,
    notices: [`It gives the library's own predictions for the ${sample.rows.length} rows in the export.`],
  };
}
