"""Fits scikit-learn's and XGBoost's monotone models on one thread. Prints each one's CPU time and score."""

import json
import time

import pandas as pd
from frames import read_frame, request
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

BOOSTED = ("boost", "stopped")


def estimator(kind, regression, signs):
    if kind in BOOSTED:
        boosted = XGBRegressor if regression else XGBClassifier
        return boosted(n_estimators=100, n_jobs=1, enable_categorical=True, monotone_constraints=tuple(signs))
    if kind == "forest":
        if regression:
            return RandomForestRegressor(10, random_state=0, monotonic_cst=signs, max_features=(len(signs) + 1) // 2)
        return RandomForestClassifier(10, random_state=0, monotonic_cst=signs)
    tree = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(random_state=0, monotonic_cst=signs)
    if kind == "pruned":
        return GridSearchCV(tree, {"max_leaf_nodes": [8, 32, 128, 512, None]}, cv=5)
    return tree.set_params(max_leaf_nodes=16) if kind == "search" else tree


def measure(kind, table):
    fit = read_frame(table["fit"])
    x = pd.concat([fit, read_frame(table["test"])], ignore_index=True)
    y = x.pop(table["target"])
    regression = table["task"] == "regression"
    y = y.to_numpy(dtype=float) if regression else pd.factorize(y, sort=True)[0]
    if kind in BOOSTED:
        x = x.astype({name: "category" for name in x.select_dtypes(exclude="number").columns})
    else:
        # scikit-learn's constraints take no missing values.
        x = pd.get_dummies(x).astype("float32")
        x = x.fillna(x[: len(fit)].median())
    signs = [{"up": 1, "down": -1}.get(table["monotone"].get(name), 0) for name in x.columns]
    x.columns = [f"c{place}" for place in range(x.shape[1])]
    cut = len(fit)
    start = time.process_time()
    model = estimator(kind, regression, signs).fit(x[:cut], y[:cut])
    return {"seconds": time.process_time() - start, "score": 100 * model.score(x[cut:], y[cut:])}


asked = request()
print(json.dumps([measure(asked["kind"], table) for table in asked["tables"]]))
