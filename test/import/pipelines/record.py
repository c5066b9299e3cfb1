"""Fits seeded random pipelines, and records each one's export, a raw table, and the library's answers for it.

    python test/import/pipelines/record.py

remakes recorded.json.gz from generated data. With `--table CSV --count N --out FILE` it records larger models of a
real table, whose last column is the target, for the benchmark.
"""

import argparse
import gzip
import json
import random
import sys
import tempfile
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, impute, preprocessing, tree
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
import export_sklearn

KINDS = [
    "xgboost-sparse",
    "RandomForest",
    "lightgbm",
    "HistGradientBoosting",
    "AdaBoost",
    "Bagging",
    "xgboost-missing",
    "DecisionTree",
    "GradientBoosting",
    "histogram-alone",
    "xgboost-alone",
    "lightgbm-alone",
    "lightgbm-codes",
]


def generated():
    numbers, size = np.random.default_rng(0), 400
    x = pd.DataFrame(
        {
            "width cm": numbers.normal(size=size).round(2),
            "visits": numbers.poisson(1.5, size),
            "balance": numbers.integers(-3, 4, size) * 12.5,
            "city": numbers.choice(["Oslo", "Lyon", "Köln", "Graz", "Bath"], size, p=[0.4, 0.3, 0.2, 0.08, 0.02]),
            "plan": numbers.choice(["a", "b"], size),
            "open": numbers.random(size) < 0.4,
            "grade": pd.Categorical(numbers.choice(np.float32([0.1, 1, 2.3]), size)),
            "code": pd.Categorical(numbers.choice(np.uint8([1, 7, 200]), size)),
        }
    )
    y = x["width cm"] + (x.visits == 0) + (x.balance == 0) + (x.city == "Lyon") - x.open + (x.grade.cat.codes == 2)
    for name in ("width cm", "city"):
        x[name] = x[name].mask(numbers.random(size) < 0.1)
    return x, y + x.city.isna() - x["width cm"].isna()


def estimator_of(kind, classifies, size, pick):
    role = "Classifier" if classifies else "Regressor"
    few = {"n_estimators": size, "max_depth": pick([3, 4])}
    if kind.startswith("xgboost"):
        missing = -999 if kind == "xgboost-missing" else np.nan
        stopping = {"early_stopping_rounds": 1, "learning_rate": 1} if kind == "xgboost-alone" else {}
        return getattr(xgboost, f"XGB{role}")(**few, **stopping, missing=missing, enable_categorical=True, n_jobs=1)
    if kind.startswith("lightgbm"):
        return getattr(lightgbm, f"LGBM{role}")(**few, min_data_per_group=5, verbose=-1, n_jobs=1)
    if kind.lower().startswith("hist"):
        return getattr(ensemble, f"HistGradientBoosting{role}")(max_iter=size, max_leaf_nodes=8)
    single = getattr(tree, f"DecisionTree{role}")(max_depth=few["max_depth"], random_state=0)
    if kind == "DecisionTree":
        return GridSearchCV(single, {"max_depth": [3, 6]}, cv=2)
    if kind in ("AdaBoost", "Bagging"):
        sampling = {"max_features": 0.7, "max_samples": 0.5} if kind == "Bagging" else {}
        return getattr(ensemble, kind + role)(single, n_estimators=size, random_state=0, **sampling)
    return getattr(ensemble, kind + role)(**few, random_state=0)


def steps_of(kind, numbers, categories, pick):
    wants_sparse = kind == "xgboost-sparse" or (kind in ("lightgbm", "GradientBoosting") and pick([True, False]))
    fills = kind in ("AdaBoost", "GradientBoosting") or pick([True, False])
    imputer = impute.SimpleImputer(strategy=pick(["mean", "median", "constant"]), add_indicator=pick([True, False]))
    scalers = [
        preprocessing.StandardScaler(),
        preprocessing.RobustScaler(),
        preprocessing.MinMaxScaler(clip=pick([True, False])),
        preprocessing.MaxAbsScaler(),
        "passthrough",
    ]
    scaler = "passthrough" if kind == "xgboost-missing" else pick(scalers)
    rare = pick([{}, {"max_categories": 3}, {"min_frequency": 0.1}])
    encoder = preprocessing.OneHotEncoder(
        handle_unknown=pick(["ignore", "infrequent_if_exist"]), drop=pick([None, "first", "if_binary"]), **rare
    )
    if kind == "lightgbm-codes" or (not wants_sparse and pick([True, False, False])):
        codes = {"unknown_value": -1, "encoded_missing_value": -2 if fills else np.nan}
        encoder = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", **codes, **rare)
    filler = pick(["passthrough", impute.SimpleImputer(strategy="most_frequent")])
    branches = [
        ("categories", make_pipeline(filler, encoder), categories),
        ("numbers", make_pipeline(imputer if fills else "passthrough", scaler), numbers),
    ]
    after = pick(["passthrough", "passthrough", preprocessing.StandardScaler(with_mean=False)])
    columns = ColumnTransformer(branches, remainder="passthrough", sparse_threshold=float(wants_sparse))
    return columns, "passthrough" if kind in ("lightgbm-codes", "xgboost-missing") else after


def recorded(seed, x, y, size, asked, path):
    pick = random.Random(seed).choice
    kind = KINDS[seed % len(KINDS)]
    x = x.copy()
    numbers = list(x.select_dtypes("number"))
    categories = [name for name in x if name not in numbers and x[name].dtype != bool]
    if pick([True, False, False]):
        x[numbers] = x[numbers].astype(np.float32)
    if kind == "xgboost-missing":
        x[numbers] = x[numbers].fillna(-999)
    classifies = y.dtype.kind != "f" or kind == "AdaBoost" or pick([True, False])
    if classifies and y.dtype.kind == "f":
        y = pd.qcut(y.rank(method="first"), pick([2, 3]), labels=False).map(["low", "mid", "top"].__getitem__)
    if classifies and kind.startswith("xgboost"):
        y = pd.Series(pd.factorize(y, sort=True)[0])

    model, fitting = estimator_of(kind, classifies, size, pick), {}
    if kind.endswith("-alone"):
        x[categories] = x[categories].astype("category")
        if kind == "xgboost-alone":
            # XGBoost takes no categories that are floats.
            x = x.drop(columns=[name for name in categories if x[name].cat.categories.dtype.kind == "f"])
            fitting = {"eval_set": [(x[:asked], y[:asked])], "verbose": False}
    else:
        model = make_pipeline(*steps_of(kind, numbers, categories, pick), model)
        if kind == "lightgbm-codes":
            fitting = {f"{model.steps[-1][0]}__categorical_feature": [0]}
    model.fit(x[asked:], y[asked:], **fitting)
    export_sklearn.export(model, path, x[asked:])

    rows = x[:asked].copy()
    for place, name in enumerate(rows.columns.intersection(categories)):
        if rows[name].dtype != "category":
            rows.loc[place::17, name] = "never seen"
    return {
        "name": f"{seed}-{kind}",
        "export": path.read_text(encoding="utf-8"),
        "table": rows.to_csv(index=False),
        "answers": model.predict(rows).tolist(),
    }


parser = argparse.ArgumentParser()
parser.add_argument("--table")
parser.add_argument("--count", type=int, default=len(KINDS))
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", type=Path, default=Path(__file__).parent / "recorded.json.gz")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
if arguments.table:
    table = pd.read_csv(arguments.table).sample(frac=1, random_state=0)[:2000].reset_index(drop=True)
    data = (table.iloc[:, :-1], table.iloc[:, -1], 10, len(table) // 3)
else:
    export_sklearn._SAMPLE_ROWS = 15
    data = (*generated(), 3, 60)
with tempfile.TemporaryDirectory() as folder:
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    cases = [recorded(seed, *data, Path(folder, "model.json")) for seed in seeds]
arguments.out.write_bytes(gzip.compress(json.dumps(cases, separators=(",", ":")).encode(), mtime=0))
