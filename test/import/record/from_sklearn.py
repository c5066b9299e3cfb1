import sys
from pathlib import Path

import numpy as np
import sklearn
from probes import Case
from sklearn import ensemble, tree
from sklearn.base import is_classifier

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
from export_sklearn import export

VERSION = sklearn.__version__
LABELS = {"two": np.array([7, -3]), "many": np.array(["low", "mid", "high"])}


def takes_missing(model, data, y):
    try:
        sklearn.clone(model).fit(np.where(np.eye(*data.x.shape), np.nan, data.x), y)
        return True
    except ValueError:
        return False


def case(path, model, data, target, named=True, weights=None):
    histogram = type(model).__name__.startswith("Hist")
    y = data.targets[target]
    y = LABELS[target][y] if target in LABELS and y.max() < 3 else y
    data = data if histogram else data.numbers()
    missing = takes_missing(model.set_params(random_state=0), data, y)
    data = data if missing else data.complete()
    given = data.frame if named else np.asarray
    if histogram and data.categories:
        model.set_params(categorical_features=list(data.categories))
    model.fit(given(data.x), y, sample_weight=weights)
    export(model, path)

    if histogram:
        predictors = [each for step in model._predictors for each in step]
        order = sorted(range(len(data.names)), key=lambda at: at not in data.categories)
        splits = [node for each in predictors for node in each.nodes if not node["is_leaf"]]
        thresholds = [(order[node["feature_idx"]], node["num_threshold"]) for node in splits]
        known = model._bin_mapper.make_known_categories_bitsets()

        # It has no `apply`, so a leaf is known by its value.
        def leaves(x):
            encoded = model._preprocess_X(given(x), reset=False)
            return np.column_stack([each.predict(encoded, *known, n_threads=1) for each in predictors])

    else:
        trees = [each.tree_ for each in np.ravel(getattr(model, "estimators_", [model]))]
        thresholds = [pair for each in trees for pair in zip(each.feature, each.threshold) if pair[0] >= 0]

        def leaves(x):
            return np.column_stack([each.apply(x.astype(np.float32)) for each in trees])

    def predict(x):
        outputs = {"answers": model.predict(given(x))}
        if is_classifier(model):
            outputs["probabilities"] = model.predict_proba(given(x))
        if hasattr(model, "_raw_predict"):
            outputs["totals"] = model._raw_predict(given(x) if histogram else x.astype(np.float32))
        return outputs

    return Case(path, data, thresholds, leaves, predict, not histogram, missing, named=named)


def variants(data, folder):
    def made(name, model, target, data=data, **rest):
        return case(folder / f"{name}.json", model, data, target, **rest)

    few = {"n_estimators": 3, "max_depth": 3}
    steps = {"max_iter": 3, "max_leaf_nodes": 6, "learning_rate": 0.5}
    yield made("tree-many", tree.DecisionTreeClassifier(max_depth=4), "many", weights=1 + np.arange(len(data.x)) % 3)
    yield made("tree-value", tree.DecisionTreeRegressor(max_leaf_nodes=12), "value", named=False)
    yield made("tree-one-leaf", tree.DecisionTreeClassifier(min_samples_leaf=999), "two")
    yield made("extra-tree-two", tree.ExtraTreeClassifier(max_depth=3), "two")
    yield made("extra-tree-value", tree.ExtraTreeRegressor(max_depth=3), "value")
    yield made("forest-many", ensemble.RandomForestClassifier(**few, class_weight="balanced"), "many")
    yield made("forest-value", ensemble.RandomForestRegressor(**few), "value")
    yield made("extra-trees-two", ensemble.ExtraTreesClassifier(**few), "two")
    yield made("extra-trees-value", ensemble.ExtraTreesRegressor(**few), "value")
    few["max_depth"] = 2
    for loss in ("squared_error", "absolute_error", "huber", "quantile"):
        yield made(f"boosting-{loss}", ensemble.GradientBoostingRegressor(**few, loss=loss), "value")
    for loss in ("log_loss", "exponential"):
        yield made(f"boosting-{loss}", ensemble.GradientBoostingClassifier(**few, loss=loss, learning_rate=0.7), "two")
    yield made("boosting-many", ensemble.GradientBoostingClassifier(**few), "many")
    yield made("boosting-even", ensemble.GradientBoostingClassifier(**few, init="zero", learning_rate=0), "two")
    for loss in ("squared_error", "absolute_error", "quantile", "poisson", "gamma"):
        yield made(f"histogram-{loss}", ensemble.HistGradientBoostingRegressor(loss, quantile=0.3, **steps), "value")
    yield made("histogram-two", ensemble.HistGradientBoostingClassifier(**steps), "two", data.codes(), named=False)
    yield made("histogram-many", ensemble.HistGradientBoostingClassifier(**steps), "many")
    yield made("histogram-numbers", ensemble.HistGradientBoostingClassifier(**steps), "two", data.numbers())


def typical(data, folder):
    [target] = data.targets
    kind = "Regressor" if target == "value" else "Classifier"
    for name, settings in {
        "RandomForest": {"n_estimators": 10, "max_depth": 6},
        "GradientBoosting": {"n_estimators": 10},
        "HistGradientBoosting": {"max_iter": 10},
    }.items():
        yield case(folder / f"{name}.json", getattr(ensemble, name + kind)(**settings), data, target)
