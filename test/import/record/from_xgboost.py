import json
from dataclasses import replace

import numpy as np
import xgboost
from probes import Case

VERSION = xgboost.__version__
RELEASE = tuple(int(part) for part in VERSION.split(".")[:2])
SHARED = {"tree_method": "hist", "learning_rate": 0.5, "n_jobs": 1}


def thresholds_of(booster):
    saved = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    trees = saved.get("gbtree", saved)["model"]["trees"]
    nodes = [node for t in trees for node in zip(t["left_children"], t["split_indices"], t["split_conditions"])]
    return [(column, threshold) for left, column, threshold in nodes if left >= 0]


def wrapped(path, data, target, named=False, kind=None, stop=False, **settings):
    """A model that the scikit-learn wrapper trains, saves and answers for."""
    # Category names are kept from 3.1, which then refuses a name that it has not seen.
    by_name = named and RELEASE >= (3, 1)
    # Before 3.4 it saves names wrongly unless they are ASCII, so those columns are known by their codes.
    garbled = [at for at, names in data.categories.items() if RELEASE < (3, 4) and not str(names).isascii()]
    data = data if by_name else data.codes()
    given = data.frame if named else np.asarray
    if data.categories:
        settings["enable_categorical"] = True
    if data.categories and not named:
        settings["feature_types"] = ["c" if at in data.categories else "q" for at in range(len(data.names))]
    kind = kind or (xgboost.XGBRegressor if target == "value" else xgboost.XGBClassifier)
    model = kind(**{**SHARED, "n_estimators": 3, "max_depth": 2, **settings})
    y = data.targets[target]
    watch = {"eval_set": [(given(data.x), (y + y[::-1]) / 2)], "verbose": False} if stop else {}
    model.fit(given(data.x), y, **watch)
    model.save_model(path)
    booster = model.get_booster()
    rounds = (0, model.best_iteration + 1 if stop else 0)

    tells_leaves = "multi_strategy" not in settings or RELEASE >= (3, 2)

    def leaves(x):
        if not tells_leaves:
            return model.predict(given(x), output_margin=True).sum(axis=1)
        matrix = xgboost.DMatrix(given(x), feature_types=booster.feature_types, enable_categorical=True)
        return booster.predict(matrix, pred_leaf=True, iteration_range=rounds).astype(int)

    def predict(x):
        outputs = {"answers": model.predict(given(x))}
        if settings.get("booster") != "dart":
            outputs["totals"] = model.predict(given(x), output_margin=True)
        if kind is xgboost.XGBClassifier and settings.get("objective") not in ("binary:hinge", "binary:logitraw"):
            outputs["probabilities"] = model.predict_proba(given(x))
        return outputs

    known_as = replace(data, categories={**data.categories, **{at: data.codes().categories[at] for at in garbled}})
    return Case(path, known_as, thresholds_of(booster), leaves, predict, True, True, not by_name, named, tells_leaves)


def bare(path, data, booster, decide=np.asarray):
    """A model that a Booster saves and answers for."""
    booster.save_model(path)

    def ask(x, **how):
        return booster.predict(xgboost.DMatrix(x), **how)

    def predict(x):
        return {"answers": decide(ask(x)), "totals": ask(x, output_margin=True)}

    return Case(path, data, thresholds_of(booster), lambda x: ask(x, pred_leaf=True).astype(int), predict, True)


def trained(data, target, objective, rounds=3, stop=False, **settings):
    y = data.targets[target]
    matrix = xgboost.DMatrix(data.x, y, label_lower_bound=y, label_upper_bound=y + 1, group=[20] * (len(y) // 20))
    other = xgboost.DMatrix(data.x, (y + y[::-1]) / 2)
    watch = {"evals": [(other, "other")], "early_stopping_rounds": 2} if stop else {}
    settings = {**SHARED, "max_depth": 2, "objective": objective, **settings}
    return xgboost.train(settings, matrix, rounds, verbose_eval=False, **watch)


def nearly_even(data):
    """One tree whose leaves are the floats around the margin where the probability first exceeds one half."""
    saved = json.loads(trained(data, "two", "binary:logistic", 1, base_score=0.5).save_raw("json"))
    [tree] = saved["learner"]["gradient_booster"]["model"]["trees"]
    tree["split_conditions"][3:] = [1.5 * 2.0**-24 + step * 2.0**-47 for step in (-1, 0, 1, 2)]
    return xgboost.Booster(model_file=bytearray(json.dumps(saved), "utf8"))


def variants(data, folder):
    plain = data.numbers()
    values = ["reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror"]
    values += ["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"]
    for objective in values + ["reg:logistic", "binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map"]:
        booster = trained(plain, "value" if objective in values else "two", objective, 2)
        yield bare(folder / f"{objective.replace(':', '-')}.json", plain, booster)
    for name, since in {"quantile": (2, 0), "expectile": (3, 3)}.items():
        if RELEASE >= since:
            booster = trained(plain, "value", f"reg:{name}error", **{f"{name}_alpha": 0.3})
            yield bare(folder / f"reg-{name}error.json", plain, booster)
    yield bare(folder / "nearly-even.json", plain, nearly_even(plain), lambda p: (p > 0.5).astype(int))
    yield bare(folder / "stopped-booster.json", plain, trained(plain, "value", "reg:squarederror", 9, stop=True))
    pruned = trained(plain, "value", "reg:squarederror", tree_method="exact", max_depth=4, gamma=60)
    yield bare(folder / "pruned.ubj", plain, pruned)
    yield wrapped(folder / "stopped.json", plain, "value", stop=True, n_estimators=9, early_stopping_rounds=2)
    yield wrapped(folder / "two.ubj", data, "two", named=True, max_depth=3)
    yield wrapped(folder / "many.json", data, "many", named=True)
    yield wrapped(folder / "codes.json", data, "value", max_depth=4, max_cat_to_onehot=5)
    yield wrapped(folder / "softmax.json", plain, "many", objective="multi:softmax", n_estimators=2)
    yield wrapped(folder / "hinge.json", plain, "two", objective="binary:hinge")
    yield wrapped(folder / "raw-classifier.json", plain, "two", objective="binary:logitraw")
    regressor = {"kind": xgboost.XGBRegressor, "objective": "binary:logistic"}
    yield wrapped(folder / "logistic-regressor.json", plain, "two", **regressor)
    yield wrapped(folder / "dart.json", plain, "value", booster="dart", rate_drop=0.5, n_estimators=5)
    yield wrapped(folder / "forest.json", plain, "many", num_parallel_tree=2, n_estimators=1, subsample=0.5)
    if RELEASE >= (2, 0):
        yield wrapped(folder / "vector-leaves.json", plain, "many", multi_strategy="multi_output_tree")


def typical(data, folder):
    [target] = data.targets
    for ending in ("json", "ubj"):
        yield wrapped(folder / f"model.{ending}", data, target, named=ending == "ubj", n_estimators=10, max_depth=5)
