"""Writes a fitted scikit-learn tree, forest or boosted model as JSON, for `espalier import`.

    from export_sklearn import export
    export(model, "model.sklearn.json")

It needs scikit-learn 1.4 or later. It only copies numbers out of the model: espalier gives them their meaning.
"""

import json

import numpy as np
import sklearn
from sklearn import ensemble, tree
from sklearn.base import is_classifier
from sklearn.utils.fixes import parse_version
from sklearn.utils.validation import check_is_fitted


def export(model, path):
    """Writes `model` to `path`, or raises ValueError if espalier could not give its exact answers."""
    if parse_version(sklearn.__version__) < parse_version("1.4"):
        raise ValueError(f"scikit-learn {sklearn.__version__} is too old to export from: use 1.4 or later")
    # By exact type, since a subclass may predict in a way of its own.
    if type(model) not in _READERS:
        known = ", ".join(kind.__name__ for kind in _READERS)
        raise ValueError(f"cannot export a {type(model).__name__}: pass one of {known}")
    check_is_fitted(model)
    if getattr(model, "n_outputs_", 1) > 1:
        raise ValueError("cannot export a model with several targets")
    exported = {
        "format": "espalier-sklearn",
        "version": 1,
        "estimator": type(model).__name__,
        "names": _texts(model.feature_names_in_) if hasattr(model, "feature_names_in_") else None,
        "categories": [None] * model.n_features_in_,
        "labels": _texts(model.classes_) if is_classifier(model) else None,
        **_READERS[type(model)](model),
    }
    text = json.dumps(exported, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist())
    with open(path, "w", encoding="utf-8") as file:
        file.write(text + "\n")


def _texts(values):
    """Names as a table would spell them: the class 1.0 is "1"."""
    return [str(int(each) if isinstance(each, (float, np.floating)) and each % 1 == 0 else each) for each in values]


def _thresholds(values):
    """JSON has no infinity, which is the threshold that parts present from missing."""
    return [None if each == np.inf else each for each in values.tolist()]


def _nodes(estimator):
    nodes = estimator.tree_
    left, right = nodes.children_left, nodes.children_right
    cost = nodes.impurity * nodes.weighted_n_node_samples
    return {
        "left": left,
        "right": right,
        "feature": nodes.feature,
        "threshold": _thresholds(nodes.threshold),
        "missingLeft": nodes.missing_go_to_left,
        "value": nodes.value.ravel(),
        "weight": nodes.weighted_n_node_samples,
        "rows": nodes.n_node_samples,
        "gain": np.where(left < 0, 0, cost - cost[left] - cost[right]),
    }


def _tree(model):
    return {"kind": "tree", "trees": [_nodes(model)]}


def _forest(model):
    return {"kind": "forest", "trees": [_nodes(each) for each in model.estimators_]}


def _boosting(model):
    if model.init not in (None, "zero"):
        raise ValueError(f"cannot export a model whose init is a {type(model.init).__name__}")
    return {
        "kind": "boosting",
        "loss": model.loss,
        "base": model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0],
        "rate": model.learning_rate,
        "trees": [_nodes(each) for each in model.estimators_.ravel()],
    }


def _histogram_nodes(predictor, columns):
    nodes = predictor.nodes
    bitsets = predictor.raw_left_cat_bitsets
    return {
        "left": np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
        "right": np.where(nodes["is_leaf"], -1, nodes["right"].astype(int)),
        "feature": columns[nodes["feature_idx"]],
        "threshold": _thresholds(nodes["num_threshold"]),
        "missingLeft": nodes["missing_go_to_left"],
        "value": nodes["value"],
        "weight": nodes["count"],
        "rows": nodes["count"],
        "gain": np.where(nodes["is_leaf"], 0, nodes["gain"]),
        "bitsets": [bitsets[node["bitset_idx"]] if node["is_categorical"] else None for node in nodes],
    }


def _histogram(model):
    if not isinstance(model.loss, str):
        raise ValueError(f"cannot export a model whose loss is a {type(model.loss).__name__}")
    columns = np.arange(model.n_features_in_)
    categories = [None] * len(columns)
    if model._preprocessor is not None:
        # The trees see the categorical columns first, as codes.
        columns = np.argsort(~model.is_categorical_, kind="stable")
        for column, known in zip(columns, model._preprocessor.named_transformers_["encoder"].categories_):
            categories[column] = _texts(each for each in known if each is not None and each == each)
    return {
        "kind": "histogram",
        "categories": categories,
        "loss": model.loss,
        "base": model._baseline_prediction.ravel(),
        "trees": [_histogram_nodes(each, columns) for step in model._predictors for each in step],
    }


_READERS = {
    tree.DecisionTreeClassifier: _tree,
    tree.DecisionTreeRegressor: _tree,
    tree.ExtraTreeClassifier: _tree,
    tree.ExtraTreeRegressor: _tree,
    ensemble.RandomForestClassifier: _forest,
    ensemble.RandomForestRegressor: _forest,
    ensemble.ExtraTreesClassifier: _forest,
    ensemble.ExtraTreesRegressor: _forest,
    ensemble.GradientBoostingClassifier: _boosting,
    ensemble.GradientBoostingRegressor: _boosting,
    ensemble.HistGradientBoostingClassifier: _histogram,
    ensemble.HistGradientBoostingRegressor: _histogram,
}
