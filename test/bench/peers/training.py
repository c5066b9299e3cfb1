"""scikit-learn's side of the fit, accuracy and grid benchmarks."""

import json

import numpy as np
import pandas as pd
from frames import fastest, read_frame, read_xy, request
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def tree_for(table, **options):
    kind = DecisionTreeRegressor if table["task"] == "regression" else DecisionTreeClassifier
    return kind(random_state=0, **options)


def fit(table, options):
    x, y = read_xy(table)
    results = []
    for each in options:
        seconds, tree = fastest(lambda: tree_for(table, **each).fit(x, y), runs=10, budget=0.5)
        results.append({"seconds": seconds, "score": tree.score(x, y)})
    return results


def grid(table, points):
    x, y = read_xy(table)
    search = GridSearchCV(tree_for(table), points, cv=5, n_jobs=2)
    # The first search starts the worker processes, and is not the one that counts.
    GridSearchCV(tree_for(table), {"max_depth": [1, 2]}, cv=2, n_jobs=2).fit(x, y)
    return fastest(lambda: search.fit(x, y), runs=3)[0]


def pruned(table, fit, test):
    """The tree whose alpha, of twenty along its pruning path, does best in 5-fold cross-validation."""
    frames = [read_frame(fit), read_frame(test)]
    both = pd.concat(frames)
    y = both.pop(table["target"]).to_numpy()
    x = pd.get_dummies(both).to_numpy(dtype=np.float32)
    rows = len(frames[0])
    path = tree_for(table).cost_complexity_pruning_path(x[:rows], y[:rows]).ccp_alphas
    alphas = np.unique(path[::-1][np.geomspace(1, len(path), 20).astype(int) - 1].clip(0))
    search = GridSearchCV(tree_for(table), {"ccp_alpha": alphas}, cv=5, n_jobs=2).fit(x[:rows], y[:rows])
    return {"score": search.score(x[rows:], y[rows:]), "leaves": int(search.best_estimator_.get_n_leaves())}


asked = request()
print(json.dumps([{"fit": fit, "grid": grid, "pruned": pruned}[asked["job"]](**each) for each in asked["cases"]]))
