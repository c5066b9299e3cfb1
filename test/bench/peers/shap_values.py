"""Trains and saves one model, and times the shap package on 10,000 rows, on one thread."""

import json
import sys
from pathlib import Path

import numpy as np
import shap
import xgboost
from frames import fastest, read_xy, request
from sklearn import ensemble, tree

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
from export_sklearn import export

asked = request()
x, y = read_xy(asked["table"])
x = np.nan_to_num(x)
role = "Regressor" if asked["table"]["task"] == "regression" else "Classifier"
module, name, settings = {
    "tree-4": (tree, "DecisionTree", {"max_depth": 4}),
    "tree-12": (tree, "DecisionTree", {"max_depth": 12}),
    "forest": (ensemble, "RandomForest", {"n_estimators": 10, "max_depth": 8}),
    "xgboost": (xgboost, "XGB", {"n_estimators": 10, "max_depth": 6, "n_jobs": 1}),
}[asked["kind"]]
model = getattr(module, name + role)(**settings, random_state=0).fit(x, y)
if module is xgboost:
    model.save_model(asked["path"])
else:
    export(model, asked["path"])

rows = np.resize(x, (10_000, x.shape[1]))
seconds, values = fastest(lambda: shap.TreeExplainer(model).shap_values(rows, check_additivity=False))
by_label = np.moveaxis(np.atleast_3d(values[: asked["compared"]]), 2, 0)
# A float stands for the shortest decimal that prints it.
columns = [[float(str(value)) for value in column] for column in rows.T]
print(json.dumps({"seconds": seconds, "columns": columns, "values": [each.ravel().tolist() for each in by_label]}))
