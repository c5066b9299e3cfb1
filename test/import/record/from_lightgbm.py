import lightgbm
import numpy as np
from probes import Case

VERSION = lightgbm.__version__
SHARED = {"num_leaves": 5, "learning_rate": 0.5, "min_data_per_group": 5, "verbose": -1, "num_threads": 1}


def thresholds_of(booster):
    waiting = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    for node in waiting:
        if "split_feature" in node:
            waiting += [node["left_child"], node["right_child"]]
            if node["decision_type"] == "<=":
                yield node["split_feature"], node["threshold"]


def case(path, data, target, objective, named=False, ordered=(), rounds=3, edit=None, **settings):
    data = data if named else data.codes()
    y = data.targets[target]
    classes = int(y.max()) + 1 if "multiclass" in str(objective) else 1

    def given(x):
        return data.frame(x, ordered) if named else x

    groups = [20] * (len(y) // 20) if "rank" in str(objective) else None
    categorical = "auto" if named else [*data.categories]
    table = lightgbm.Dataset(given(data.x), y, group=groups, categorical_feature=categorical)
    booster = lightgbm.train({**SHARED, "objective": objective, "num_class": classes, **settings}, table, rounds)
    if edit:
        edit(booster)
    booster.save_model(path)

    def predict(x):
        scores = booster.predict(given(x))
        outputs = {"answers": scores}
        if classes > 1 or objective == "binary":
            shares = scores if classes > 1 else np.column_stack([1 - scores, scores])
            outputs = {"answers": shares.argmax(axis=1), "probabilities": shares}
        return {**outputs, "totals": booster.predict(given(x), raw_score=True)}

    def leaves(x):
        return booster.predict(given(x), pred_leaf=True)

    return Case(path, data, list(thresholds_of(booster)), leaves, predict, named=named)


def nearly_even(booster):
    """Sets the leaves to the doubles around the margin where the probability first exceeds one half."""
    margin = 1.5 * 2.0**-53 / booster.params["sigmoid"]
    for leaf in range(5):
        booster.set_leaf_output(0, leaf, margin + (leaf - 2) * np.spacing(margin))


def variants(data, folder):
    def made(name, *rest, **settings):
        return case(folder / f"{name}.txt", *rest, **settings)

    plain = data.numbers()
    for objective in "regression regression_l1 huber fair quantile mape poisson gamma tweedie".split():
        yield made(objective, plain, "value", objective, rounds=2)
    for objective in ("cross_entropy", "cross_entropy_lambda", "lambdarank", "rank_xendcg"):
        yield made(objective, plain, "two", objective, rounds=2)
    yield made("custom", plain, "value", lambda scores, table: (scores - table.get_label(), np.ones(len(scores))))
    yield made("sqrt", plain, "value", "regression", reg_sqrt=True)
    yield made("two", data, "two", "binary", named=True, sigmoid=0.7, num_leaves=8)
    yield made("nearly-even", plain, "two", "binary", rounds=1, sigmoid=0.7, edit=nearly_even)
    yield made("many", data, "many", "multiclass", named=True)
    yield made("one-against-all", plain, "many", "multiclassova", sigmoid=2, rounds=2)
    yield made("codes", data, "value", "regression", num_leaves=8)
    yield made("ordered", data, "value", "regression", named=True, ordered=[3], num_leaves=12)
    yield made("forest", plain, "two", "binary", boosting="rf", bagging_freq=1, bagging_fraction=0.6)
    yield made("dart", plain, "value", "regression", boosting="dart", drop_rate=0.5, skip_drop=0)
    zeros = {"zero_as_missing": True, "num_leaves": 16}
    yield made("zero-as-missing", data, "value", "regression", named=True, ordered=[3], **zeros)
    yield made("no-missing", plain, "value", "regression", use_missing=False, num_leaves=10)
    yield made("one-leaf", plain, "value", "regression", min_data_in_leaf=999)


def typical(data, folder):
    [target] = data.targets
    objective = {"value": "regression", "two": "binary", "many": "multiclass"}[target]
    yield case(folder / "model.txt", data, target, objective, named=True, rounds=10, num_leaves=31)
    yield case(folder / "zeros.txt", data, target, objective, rounds=10, num_leaves=15, zero_as_missing=True)
