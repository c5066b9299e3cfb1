"""Test scores of scikit-learn's tree, in points: at some depths, at every number of leaves, and as m2cgen's C."""

import json

import m2cgen
import numpy as np
from frames import read_xy, request
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def scores_by_leaves(estimator, x, y):
    """A best-first tree numbers its nodes as it makes them, so one fit holds the tree of every smaller budget."""
    tree = estimator.tree_
    classes = getattr(estimator, "classes_", None)
    answers = tree.value[:, 0, 0] if classes is None else classes[tree.value[:, 0].argmax(axis=1)]
    reached = estimator.decision_path(x).tocsc()
    given = np.empty(len(y))
    scores = []
    for node in range(tree.node_count):
        given[reached.indices[reached.indptr[node] : reached.indptr[node + 1]]] = answers[node]
        if node % 2 == 0:
            scores.append(100 * (1 - np.mean((given - y) ** 2) / y.var() if classes is None else np.mean(given == y)))
    return scores


def study(job, depths=(), most_leaves=0, exported=()):
    x, y = read_xy(job)
    fitted = job["fitted"]
    regression = job["task"] == "regression"

    def fit(**budget):
        kind = DecisionTreeRegressor if regression else DecisionTreeClassifier
        return kind(random_state=0, **budget).fit(x[:fitted], y[:fitted])

    def score(estimator):
        return 100 * (r2_score if regression else accuracy_score)(y[fitted:], estimator.predict(x[fitted:]))

    trees = [fit(max_leaf_nodes=leaves) for leaves in exported]
    return {
        "byDepth": {depth: score(fit(max_depth=depth)) for depth in depths},
        "byLeaves": most_leaves and scores_by_leaves(fit(max_leaf_nodes=most_leaves), x[fitted:], y[fitted:]),
        "exported": [{"score": score(tree), "source": m2cgen.export_to_c(tree)} for tree in trees],
    }


asked = request()
print(json.dumps([study(job, **asked["options"]) for job in asked["jobs"]]))
