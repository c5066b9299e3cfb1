"""Fits scikit-learn models and writes each twice: for espalier to import, and as m2cgen's JavaScript or Python."""

import json
import sys
from pathlib import Path

import m2cgen
from frames import read_xy, request
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
sys.setrecursionlimit(100_000)
from export_sklearn import export  # noqa: E402

ROWS = 5000

for job in request():
    x, y = read_xy(job["table"])
    size = {"max_leaf_nodes": job["leaves"], "random_state": 0}
    if job["trees"] > 1:
        estimator = RandomForestClassifier(job["trees"], **size)
    elif job["table"]["task"] == "regression":
        estimator = DecisionTreeRegressor(**size)
    else:
        estimator = DecisionTreeClassifier(**size)
    estimator.fit(x, y)
    export(estimator, job["stem"] + ".json")
    Path(job["stem"] + ".m2cgen.js").write_text(m2cgen.export_to_javascript(estimator))
    if job.get("python"):
        Path(job["stem"] + ".m2cgen.py").write_text(m2cgen.export_to_python(estimator))
    # A stride of a large prime shuffles the rows, so that a sorted table does not flatter the branch predictor.
    rows = [x[row * 104729 % len(x)].tolist() for row in range(ROWS)]
    Path(job["stem"] + ".rows.json").write_text(json.dumps(rows))

print("null")
