"""scikit-learn's side of the fit, accuracy and grid benchmarks."""

import json
from copy import copy

import numpy as np
import pandas as pd
from frames import fastest, read_frame, read_xy, request
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, check_cv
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


def along_path(tree, alphas):
    """A fitted tree pruned at each ascending alpha, by the step that ends `fit`, so that it is grown only once."""
    for alpha in alphas:
        tree = copy(tree).set_params(ccp_alpha=alpha)
        tree._prune_tree()
        yield tree


def pruned(table, fit, test):
    """Per score, the tree whose alpha, of twenty along its pruning path, does best in 5-fold cross-validation."""
    frames = [read_frame(fit), read_frame(test)]
    both = pd.concat(frames)
    y = both.pop(table["target"]).to_numpy()
    if table["task"] != "regression":
        y = pd.factorize(y, sort=True)[0]
    x, x_test = np.split(pd.get_dummies(both).to_numpy(dtype=np.float32), [len(frames[0])])
    y, y_test = np.split(y, [len(x)])
    scorers = {"score": lambda tree, x, y: tree.score(x, y)}
    if table["task"] != "regression" and y.max() == 1:
        scorers["auc"] = lambda tree, x, y: roc_auc_score(y, tree.predict_proba(x)[:, 1])
    path = tree_for(table).cost_complexity_pruning_path(x, y).ccp_alphas
    alphas = np.unique(path[::-1][np.geomspace(1, len(path), 20).astype(int) - 1].clip(0))
    scores = [
        [[scorer(tree, x[held], y[held]) for scorer in scorers.values()] for tree in along_path(grown, alphas)]
        for rows, held in check_cv(5, y, classifier=table["task"] != "regression").split(x, y)
        for grown in [tree_for(table).fit(x[rows], y[rows])]
    ]
    trees = list(along_path(tree_for(table).fit(x, y), alphas))
    return {
        tuned: {"leaves": int(trees[at].get_n_leaves())}
        | {name: scorer(trees[at], x_test, y_test) for name, scorer in scorers.items()}
        for tuned, at in zip(scorers, np.mean(scores, axis=0).argmax(axis=0))
    }


asked = request()
print(json.dumps([{"fit": fit, "grid": grid, "pruned": pruned}[asked["job"]](**each) for each in asked["cases"]]))
