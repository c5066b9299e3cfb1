"""Fits small models as people do, on a CSV file that pandas reads, and records each with its table and answers.

    python test/import/record_tables.py

remakes test/import/tables.json.gz, from generated data.
"""

import gzip
import io
import json
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from scipy import sparse

ROWS = 120
random = np.random.RandomState(11)
kind = random.randint(0, 4, ROWS)
level = random.uniform(0, 3, ROWS).round(1)
flag = random.rand(ROWS) < 0.5
y = np.array([0, 5, 2, 9])[kind] + level + 3 * flag
cases = []


def xgb(estimator=xgboost.XGBRegressor, **settings):
    return estimator(n_estimators=3, max_depth=3, learning_rate=0.8, n_jobs=1, enable_categorical=True, **settings)


def lgb(trees=3):
    small = {"min_child_samples": 2, "min_data_per_group": 2, "min_data_in_bin": 1, "cat_smooth": 0}
    return lightgbm.LGBMRegressor(n_estimators=trees, num_leaves=8, learning_rate=0.8, n_jobs=1, verbose=-1, **small)


def add(file, model, columns, prepare=lambda frame: frame, target=y, more=None, fit={}, read={}, **options):
    """`more` holds rows that only prediction sees. `options` are those that the import needs."""
    table = pd.concat([pd.DataFrame(each) for each in (columns, more) if each]).to_csv(index=False)
    x = prepare(pd.read_csv(io.StringIO(table), **read))
    model.fit(x[:ROWS], target, **fit)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / file
        getattr(model, "booster_", model).save_model(path)
        saved = path.read_bytes().decode("latin1")
    cases.append({"file": file, "saved": saved, "table": table, "answers": model.predict(x).tolist(), "options": options})


def kinds(file, model, names, dtype=None, **rest):
    def prepare(frame):
        return frame.assign(kind=(frame.kind.astype(dtype) if dtype else frame.kind).astype("category"))

    add(file, model, {"level": level, "kind": [names[code] for code in kind]}, prepare, **rest)


kinds("question-mark.json", xgb(), ["clay", "?", "", "sand"])
kinds("spaced-question-mark.txt", lgb(), [" clay", " ?", " NA", "NA2"])
kinds("pandas-words.json", xgb(), ["none", "None", "grit", "N/A"])
kinds("pandas-words-kept.json", xgb(), ["NA", "None", "", "NULL"], read={"keep_default_na": False, "na_values": ["NULL"]})
for suffix in ("json", "ubj", "txt"):
    kinds(f"long.{suffix}", lgb() if suffix == "txt" else xgb(), [1, 2**53 + 1, 2**53 + 2, -(2**60) - 7])
kinds("uint16.ubj", xgb(), [1, 5, 40000, 65000], "uint16")
kinds("uint32.ubj", xgb(), [1, 5, 2**31, 2**32 - 1], "uint32")
kinds("float-categories.txt", lgb(), [0.1, 2.3, 1e-5, 7], "float32")
kinds("widened-categories.txt", lgb(), np.float32([0.1, 2.3, 4.7, 7]).tolist(), "float32")
kinds("boolean-categories.txt", lgb(), [True, False, False, True])

plain = {"level": level, "open": flag, "kind": kind}
add("booleans.json", xgb(), plain)
add("booleans.txt", lgb(), plain)
add("spaced-names.txt", lgb(), {"oil level": level, " is open": flag, "the_kind of it": kind})
add("none-among-numbers.txt", lgb(), {**plain, "level": np.where(kind == 1, "None", level.astype(str))})
add("missing-value.json", xgb(missing=-999), {**plain, "level": np.where(kind == 3, -999, level)}, na=["-999"])
add("missing-false.json", xgb(missing=0), plain, na=["0"])
codes = xgb(missing=0, feature_types=["q", "q", "c"])
add("missing-code.json", codes, plain, lambda x: x.to_numpy(float), features=[*plain], na=["0"], categories={"kind": [*"0123"]})
hot = {"level": level, **{f"kind{code}": kind == code for code in range(4)}}
for method in ("hist", "exact"):
    model = xgb(tree_method=method).set_params(enable_categorical=False)
    add(f"sparse-{method}.json", model, hot, lambda x: sparse.csr_matrix(x.to_numpy(float)), features=[*hot], na=["0"])
add("dense.json", xgb(), hot, lambda x: x.to_numpy(float), features=[*hot])
add("one-class.json", xgb(xgboost.XGBClassifier), plain, target=np.zeros(ROWS, int))
add("clamped.json", xgb(objective="reg:logistic", base_score=1e-8, min_child_weight=0), plain, target=flag)

tickets = {"deck": kind, "ticket": [f"t{max(row - 60, 0):02}" for row in range(ROWS)], "level": level}
rare = lgb().set_params(min_data_in_bin=3)
add("rare-categories.txt", rare, tickets, lambda x: x.astype({"ticket": "category"}), y + 5 * (np.arange(ROWS) > 60))

between = {"level": (np.arange(61) / 20).tolist()}
rounded = np.r_[0, 3, level[2:]]
for name, values in (("float32", level * 0.9 + 0.1), ("float32-round-bounds", rounded)):
    values = values.round(1)
    add(f"{name}.txt", lgb(5), {"level": values}, lambda x: x.astype("float32"), np.sin(5 * values), between)
add("float64.txt", lgb(5), {"level": rounded}, target=np.sin(5 * rounded), more=between)

for name, top in (("ordered", 5), ("ordered-alike", 4)):
    stars = random.randint(1, top + 1, ROWS)
    add(
        f"{name}.txt",
        lgb(),
        {"stars": stars, "region": kind},
        lambda x: x.assign(stars=pd.Categorical(x.stars, ordered=True)),
        y + stars,
        fit={"categorical_feature": ["region"]},
        categorical=["stars"],
    )

(Path(__file__).parent / "tables.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
