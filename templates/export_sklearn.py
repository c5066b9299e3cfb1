"""Writes a fitted tree model, or a pipeline that ends in one, as JSON for `espalier import`.

    from export_sklearn import export
    export(model, "model.sklearn.json", X_train)

It needs scikit-learn 1.4 or later. It only copies numbers out of the model: espalier gives them their meaning.
"""

import json
import sys
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import sklearn
from scipy import sparse
from sklearn import compose, ensemble, impute, pipeline, preprocessing, tree
from sklearn.base import is_classifier
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import _safe_indexing
from sklearn.utils.fixes import parse_version
from sklearn.utils.validation import check_is_fitted

_SAMPLE_ROWS = 100


def export(model, path, rows=None):
    """Writes `model` to `path`, or raises ValueError if espalier could not give its exact answers.

    `rows` is a pandas DataFrame or an array, as `model.predict` takes it. A pipeline needs it, since the columns'
    types decide its arithmetic. The file then holds some of the rows, with the answers that `import` must reproduce.
    """
    if not _sklearn_from("1.4"):
        raise ValueError(f"scikit-learn {sklearn.__version__} is too old to export from: use 1.4 or later")
    steps, estimator = _unwrap(model)
    library, reader = _reader_of(estimator)
    check_is_fitted(estimator)
    if getattr(estimator, "n_outputs_", 1) > 1:
        raise ValueError("cannot export a model with several targets")
    if steps and rows is None:
        raise ValueError("a pipeline needs rows, whose types decide its arithmetic: export(model, path, X_train)")

    first = steps[0] if steps else estimator
    names = list(first.feature_names_in_) if hasattr(first, "feature_names_in_") else None
    if rows is None:
        inputs, table = [_Input() for _ in range(estimator.n_features_in_)], None
    else:
        rows = _table(rows, names)
        names = list(rows.columns) if _is_frame(rows) else names
        inputs, table = [_Input.of(_column(rows, at)) for at in range(rows.shape[1])], rows[:_SAMPLE_ROWS]
    features = [_Feature(at, each).then(*_rounding(each.dtype)) for at, each in enumerate(inputs)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for step in steps:
            features, table = _follow(step, features, table)
        if len(features) != estimator.n_features_in_:
            raise ValueError(f"the model takes {estimator.n_features_in_} columns, but the rows give {len(features)}")
        exported = {
            "format": "espalier-sklearn",
            "version": 2,
            "libraries": {name: sys.modules[name].__version__ for name in ("sklearn", library)},
            "estimator": type(estimator).__name__,
            "names": None if names is None else [str(name) for name in names],
            "labels": [_text(each) for each in estimator.classes_] if is_classifier(estimator) else None,
            **reader(estimator, features, table),
            "inputs": [each.exported() for each in inputs],
            "features": [{"input": each.at, "steps": each.steps} for each in features],
            "sample": None if rows is None else _sample(model, rows, inputs, features),
        }
    text = json.dumps(exported, separators=(",", ":"), default=lambda array: array.tolist())
    Path(path).write_text(text + "\n", encoding="utf-8")


def _sklearn_from(release):
    return parse_version(sklearn.__version__) >= parse_version(release)


def _unwrap(model):
    """The steps that come before the trees, and the estimator that holds the trees."""
    if isinstance(model, BaseSearchCV):
        if not hasattr(model, "best_estimator_"):
            raise ValueError(f"cannot export a {type(model).__name__} that is not fitted with refit")
        return _unwrap(model.best_estimator_)
    if type(model) is not pipeline.Pipeline:
        return [], model
    steps, estimator = _unwrap(model.steps[-1][1])
    return [step for _, step in model.steps[:-1] if step not in (None, "passthrough")] + steps, estimator


def _reader_of(estimator):
    # By exact type, since a subclass may predict in a way of its own.
    kind = type(estimator)
    library = kind.__module__.removesuffix(".sklearn")
    if library in _BOOSTERS:
        return library, _BOOSTERS[library]
    if kind is ensemble.AdaBoostRegressor:
        raise ValueError("cannot export an AdaBoostRegressor: it answers with a weighted median, not with a sum")
    if kind not in _READERS:
        known = ", ".join(each.__name__ for each in _READERS)
        raise ValueError(f"cannot export a {kind.__name__}: pass one of {known}, or XGBoost's or LightGBM's classes")
    return "sklearn", _READERS[kind]


# The table's columns


def _is_frame(table):
    return hasattr(table, "iloc")


def _table(rows, names):
    """The rows, with the columns that the model was fitted on in their order."""
    if hasattr(rows, "columns") and not _is_frame(rows):
        raise ValueError("rows must be a pandas DataFrame or an array: convert it with to_pandas()")
    if not _is_frame(rows):
        rows = rows.tocsr()[: 10 * _SAMPLE_ROWS] if sparse.issparse(rows) else np.asarray(rows)
    elif names is not None and set(names) <= set(rows.columns):
        rows = rows[names]
    if rows.ndim != 2 or rows.shape[0] == 0:
        raise ValueError("rows must be a table with at least one row")
    return rows


def _column(table, at):
    if sparse.issparse(table):
        return table[:, [at]].toarray().ravel()
    return table.iloc[:, at] if _is_frame(table) else table[:, at]


def _is_missing(value):
    return value is None or type(value).__name__ == "NAType" or (_is_float(value) and np.isnan(value))


def _is_float(value):
    return isinstance(value, (float, np.floating))


def _text(value):
    """A value as a table would spell it: the class 1.0 is "1"."""
    return str(int(value) if _is_float(value) and value % 1 == 0 else value)


def _number(value):
    return None if _is_missing(value) or isinstance(value, str) else float(value)


@dataclass
class _Input:
    """A column of the table, with what the rows show of it."""

    dtype: object = None
    boolean: bool = False
    # The categories of a pandas `category` column, in the order of their codes.
    levels: list = None
    # Whole numbers that a double cannot hold, by the double that scikit-learn takes each for.
    huge: dict = field(default_factory=dict)
    # What encoders know of it, as keys in their order.
    categories: dict = None
    # Whether a booster takes its numbers for the codes of categories.
    coded: bool = False

    @classmethod
    def of(cls, column):
        levels = column.cat.categories if hasattr(column, "cat") else None
        values = column if levels is None else levels
        dtype = getattr(values.dtype, "numpy_dtype", values.dtype)
        present = [each for each in values[: 10 * _SAMPLE_ROWS] if not _is_missing(each)]
        boolean = bool(present) and all(isinstance(each, (bool, np.bool_)) for each in present)
        made = cls(dtype, boolean, None if levels is None else list(levels))
        if dtype.kind in "iu":
            for each in np.unique(values[(values >= 2**53) | (values <= -(2**53))]):
                made.huge.setdefault(float(each), []).append(str(each))
        return made

    def text(self, value):
        if isinstance(value, str):
            return value
        if self.boolean and value in (0, 1):
            return str(bool(value))
        single = self.dtype == np.float32 and float(np.float32(value)) == float(value)
        return _text(np.float32(value) if single else value)

    def spellings(self, category):
        """Every cell that an encoder takes for `category`."""
        if self.boolean or not _is_float(category):
            return [self.text(category)]
        if self.dtype is None and abs(category) >= 2**53:
            raise ValueError(f"the category {_text(category)} may have been rounded: give rows, to show its digits")
        # A table may write the float32 nearest 2.3 as 2.3 or as 2.299999952316284.
        return self.huge.get(category) or list(dict.fromkeys([self.text(category), _text(float(category))]))

    def exported(self):
        categories = ["False", "True"] if self.boolean else self.categories
        return {
            "categories": None if categories is None else list(categories),
            "levels": None if self.levels is None else [self.text(each) for each in self.levels],
        }


@dataclass(frozen=True)
class _Feature:
    """A column on its way to the trees: the input that it comes from, and what has been done to it."""

    at: int
    input: _Input
    steps: tuple = ()

    def then(self, *steps):
        return _Feature(self.at, self.input, self.steps + steps)

    def is_raw(self):
        return all(step["kind"] in ("round", "replace") for step in self.steps)

    def cell(self, value):
        text = self.input.text(value) if self.is_raw() and not _is_missing(value) else None
        return {"number": _number(value), "text": text}

    def keys(self, category):
        """What stands for `category` in an `encode` step. It also makes the input a column of categories."""
        if not self.is_raw():
            if not any(step["kind"] in ("encode", "indicate") for step in self.steps):
                raise ValueError("cannot export an encoder of numbers that a scaler has changed")
            return [float(category)]
        spellings = self.input.spellings(category)
        if self.input.categories is None:
            self.input.categories = {}
        # A word that an imputer replaces must be told from an unseen one.
        replaced = [step["cell"]["text"] for step in self.steps if step["kind"] == "replace" and step["cell"]["text"]]
        self.input.categories.update(dict.fromkeys(spellings + replaced))
        return spellings


# The steps of a pipeline


def _rounding(dtype):
    if dtype == np.float16:
        raise ValueError("cannot export a model of float16 columns: convert them to float32")
    return [{"kind": "round"}] if dtype == np.float32 else []


def _dtype(table):
    """The type of a step's output, which is the type that it computed in."""
    return table.dtypes.iloc[0] if _is_frame(table) else table.dtype


def _follow(step, features, table):
    """The features that `step` makes of `features`, and the table that it makes of `table`."""
    identity = type(step) is preprocessing.FunctionTransformer and step.func is None
    if step is None or isinstance(step, str) or identity:
        return features, table
    if type(step) not in _STEPS:
        known = ", ".join(kind.__name__ for kind in _STEPS)
        raise ValueError(f"cannot export the step {type(step).__name__}: the steps that fold into trees are {known}")
    # A step with copy=False would write over the caller's rows.
    output = step.transform(table.copy())
    return _STEPS[type(step)](step, features, table, output), output


def _pipeline(step, features, table, _output):
    for _, each in step.steps:
        features, table = _follow(each, features, table)
    return features


def _column_transformer(step, features, table, _output):
    if step.transformer_weights:
        raise ValueError("cannot export a ColumnTransformer with transformer_weights")
    made = []
    for name, each, _ in step.transformers_:
        places = step._transformer_to_input_indices[name]
        if each != "drop" and len(places) > 0:
            made += _follow(each, [features[at] for at in places], _safe_indexing(table, places, axis=1))[0]
    return made


def _arithmetic(features, output, operations, clip=None):
    """`operations` pairs each kind with its operands, one for a column, or with None if the scaler skips it."""
    rounding = _rounding(_dtype(output))
    made = []
    for at, feature in enumerate(features):
        steps = list(rounding)
        for kind, operands in operations:
            if operands is not None:
                steps += [{"kind": kind, "by": float(operands[at])}, *rounding]
        if clip:
            steps += [{"kind": "clip", "low": clip[0], "high": clip[1]}, *rounding]
        made.append(feature.then(*steps))
    return made


def _division(scale, table):
    """A sparse matrix is multiplied by the reciprocal, which rounds differently."""
    return ("multiply", 1 / scale) if sparse.issparse(table) and scale is not None else ("divide", scale)


def _standard_scaler(step, features, table, output):
    mean, scale = step.mean_ if step.with_mean else None, step.scale_
    if _sklearn_from("1.8") and not sparse.issparse(table):
        mean, scale = (None if each is None else each.astype(_dtype(output)) for each in (mean, scale))
    return _arithmetic(features, output, [("subtract", mean), _division(scale, table)])


def _robust_scaler(step, features, table, output):
    return _arithmetic(features, output, [("subtract", step.center_), _division(step.scale_, table)])


def _min_max_scaler(step, features, _table, output):
    operations = [("multiply", step.scale_), ("add", step.min_)]
    return _arithmetic(features, output, operations, step.clip and step.feature_range)


def _max_abs_scaler(step, features, table, output):
    return _arithmetic(features, output, [_division(step.scale_, table)], getattr(step, "clip", False) and (-1, 1))


def _missing_indicator(step, features, _table, _output):
    chosen = [features[at] for at in step.features_]
    return [each.then({"kind": "indicate", "cell": each.cell(step.missing_values)}) for each in chosen]


def _simple_imputer(step, features, table, output):
    rounding = _rounding(_dtype(output))
    fills = step.statistics_
    # A column that was empty in training has no fill, and is dropped.
    kept = [(each, fill) for each, fill in zip(features, fills) if not _is_missing(fill)]
    made = []
    for each, fill in kept:
        fill = np.array(fill).astype(getattr(step, "_fill_dtype", fills.dtype))[()]
        replace = {"kind": "replace", "cell": each.cell(step.missing_values), "by": each.cell(fill)}
        made.append(each.then(*rounding, replace, *rounding))
    return made + (_missing_indicator(step.indicator_, features, table, output) if step.add_indicator else [])


def _codes(encoder, at, feature):
    """An encoder's codes for a column: each one's keys, the code of a missing value, and that of rare categories."""
    known = encoder.categories_[at]
    grouped = encoder._default_to_infrequent_mappings[at] if encoder._infrequent_enabled else None
    keys, missing = {}, None
    for place, category in enumerate(known):
        code = int(grouped[place]) if grouped is not None and place < len(grouped) else place
        if _is_missing(category):
            missing = code
        else:
            keys.setdefault(code, []).extend(feature.keys(category))
    return keys, missing, None if grouped is None else int(grouped.max())


def _encode(values, missing, other):
    return {"kind": "encode", "values": values, "missing": _number(missing), "other": _number(other)}


def _one_hot_encoder(step, features, _table, _output):
    made = []
    for at, feature in enumerate(features):
        keys, missing, rare = _codes(step, at, feature)
        unknown = rare if step.handle_unknown in ("infrequent_if_exist", "warn") else None
        missing = unknown if missing is None else missing
        dropped = None if step._drop_idx_after_grouping is None else step._drop_idx_after_grouping[at]
        for code in range(step._n_features_outs[at] + (dropped is not None)):
            if code != dropped:
                # Only the keys that differ from an unknown category are listed.
                listed = [each for each in keys if each != code] if code == unknown else [code]
                values = [(key, int(each == code)) for each in listed for key in keys.get(each, [])]
                made.append(feature.then(_encode(values, code == missing, code == unknown)))
    return made


def _ordinal_encoder(step, features, _table=None, _output=None):
    made = []
    for at, feature in enumerate(features):
        keys, missing, _ = _codes(step, at, feature)
        unknown = step.unknown_value if step.handle_unknown == "use_encoded_value" else -1
        if at in step._missing_indices:
            missing = step.encoded_missing_value
        values = [(key, code) for code, each in keys.items() for key in each]
        encode = _encode(values, unknown if missing is None else missing, unknown)
        made.append(feature.then(encode, *_rounding(step.dtype)))
    return made


_STEPS = {
    pipeline.Pipeline: _pipeline,
    compose.ColumnTransformer: _column_transformer,
    impute.SimpleImputer: _simple_imputer,
    impute.MissingIndicator: _missing_indicator,
    preprocessing.StandardScaler: _standard_scaler,
    preprocessing.RobustScaler: _robust_scaler,
    preprocessing.MinMaxScaler: _min_max_scaler,
    preprocessing.MaxAbsScaler: _max_abs_scaler,
    preprocessing.OneHotEncoder: _one_hot_encoder,
    preprocessing.OrdinalEncoder: _ordinal_encoder,
}


# The trees. A reader may add the estimator's own last steps to `features`.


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


def _tree(model, _features, _table):
    return {"kind": "tree", "trees": [_nodes(model)]}


def _forest(model, _features, _table):
    return {"kind": "forest", "trees": [_nodes(each) for each in model.estimators_]}


def _boosting(model, _features, _table):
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


def _histogram(model, features, _table):
    if type(model.loss) is not str:
        raise ValueError(f"cannot export a model whose loss is a {type(model.loss).__name__}")
    columns = np.arange(model.n_features_in_)
    if model._preprocessor is not None:
        # The trees see the categorical columns first, as codes.
        columns = np.argsort(~model.is_categorical_, kind="stable")
        places = np.flatnonzero(model.is_categorical_)
        encoder = model._preprocessor.named_transformers_["encoder"]
        for at, encoded in zip(places, _ordinal_encoder(encoder, [features[at] for at in places])):
            features[at] = encoded
    return {
        "kind": "histogram",
        "loss": model.loss,
        "base": model._baseline_prediction.ravel(),
        "trees": [_histogram_nodes(each, columns) for step in model._predictors for each in step],
    }


def _members(model):
    for each in model.estimators_:
        if _READERS.get(type(each)) is not _tree:
            raise ValueError(f"cannot export {type(model).__name__} of {type(each).__name__}: it must be of trees")
    return model.estimators_


def _bagging(model, _features, _table):
    trees = []
    for each, columns in zip(_members(model), model.estimators_features_):
        nodes = _nodes(each)
        nodes["feature"] = columns[np.maximum(nodes["feature"], 0)]
        if is_classifier(model):
            # A tree has only the classes that its rows had.
            shares = np.zeros((each.tree_.node_count, model.n_classes_))
            shares[:, each.classes_.astype(int)] = each.tree_.value[:, 0]
            nodes["value"] = shares.ravel()
        trees.append(nodes)
    return {"kind": "forest", "trees": trees}


def _adaboost(model, _features, _table):
    if getattr(model, "algorithm", None) == "SAMME.R":
        raise ValueError('cannot export AdaBoost with the algorithm SAMME.R: fit it with algorithm="SAMME"')
    return {
        "kind": "adaboost",
        "weights": model.estimator_weights_[: len(model.estimators_)],
        "totalWeight": model.estimator_weights_.sum(),
        "trees": [_nodes(each) for each in _members(model)],
    }


def _mark_codes(features, categorical):
    for feature, coded in zip(features, categorical):
        feature.input.coded |= coded


def _xgboost(model, features, table):
    _mark_codes(features, [kind == "c" for kind in model.get_booster().feature_types or []])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(path)
        booster = path.read_text(encoding="utf-8")
    return {"kind": "xgboost", "booster": booster, "missing": _number(model.missing), "sparse": sparse.issparse(table)}


def _lightgbm(model, features, table):
    booster = model.booster_.model_to_string()
    infos = booster.partition("\nfeature_infos=")[2].partition("\n")[0].split()
    _mark_codes(features, [not info.startswith("[") for info in infos])
    categorical = None
    if _is_frame(table):
        categorical = [at for at, dtype in enumerate(table.dtypes) if dtype.name == "category"]
    elif table is not None and table.dtype.kind in "iu":
        # LightGBM converts an array of integers to float32.
        features[:] = [each.then(*_rounding(np.float32)) for each in features]
    return {"kind": "lightgbm", "booster": booster, "categorical": categorical}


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
    ensemble.BaggingClassifier: _bagging,
    ensemble.BaggingRegressor: _bagging,
    ensemble.AdaBoostClassifier: _adaboost,
}

_BOOSTERS = {"xgboost": _xgboost, "lightgbm": _lightgbm}


# The library's own answers


def _take(rows, places):
    return rows.iloc[places].reset_index(drop=True) if _is_frame(rows) else rows[places]


def _with_cells(rows, columns, values):
    """A copy of `rows` in which each has one cell replaced."""
    rows = rows.copy()
    for at in np.unique(columns):
        chosen = np.flatnonzero(columns == at)
        if _is_frame(rows):
            column = rows.iloc[:, at].array.copy()
            column[chosen] = [values[each] for each in chosen]
            rows.isetitem(int(at), column)
        else:
            rows[chosen, at] = [values[each] for each in chosen]
    return rows


def _numbers(column):
    """A column as an array. One of pandas' nullable types loses its gaps, and so keeps its type."""
    nullable = hasattr(column.dtype, "numpy_dtype") and column.notna().any()
    return np.asarray(column.dropna() if nullable else column)


def _beside_thresholds(scores, rows, numeric, codes, random):
    """Pairs of rows that differ by the least step in one cell and get different scores, found by bisection."""
    tries = 4 * _SAMPLE_ROWS
    columns = random.choice(numeric, tries)
    cells = {at: _numbers(_column(rows, at)) for at in numeric}
    ends = [np.sort(random.choice(cells[at], 2)) for at in columns]
    finite = np.flatnonzero(
        [np.isfinite(each).all() and not np.isin(each, np.array(codes).astype(each.dtype)).any() for each in ends]
    )
    if len(finite) == 0:
        return []
    base = _take(rows, random.integers(len(rows), size=len(finite)))
    columns, ends = columns[finite], [ends[at] for at in finite]

    def at_end(end):
        return _with_cells(base, columns, [each[end] for each in ends])

    def same(ours, theirs):
        # A forest that predicts in threads adds in any order.
        return np.isclose(ours, theirs, rtol=1e-13, atol=0).all(axis=1)

    low = scores(at_end(0))
    parted = np.flatnonzero(~same(low, scores(at_end(1))))[:_SAMPLE_ROWS]
    if len(parted) == 0:
        return []
    base, columns, ends, low = _take(base, parted), columns[parted], [ends[at] for at in parted], low[parted]
    for _ in range(64):
        middles = [a / 2 + b / 2 if _is_float(a) else (int(a) + int(b)) // 2 for a, b in ends]
        middles = [each.dtype.type(middle) for each, middle in zip(ends, middles)]
        if all(middle in each for each, middle in zip(ends, middles)):
            break
        for each, middle, below in zip(ends, middles, same(low, scores(_with_cells(base, columns, middles)))):
            each[0 if below else 1] = middle
    return [at_end(0), at_end(1)]


def _missing_codes(estimator, features):
    """The numbers that stand for a missing value. The step from one to its neighbour is no threshold."""
    named = [step["cell"]["number"] for each in features for step in each.steps if "cell" in step]
    return [each for each in [*named, _number(getattr(estimator, "missing", None))] if each is not None]


def _unusual(answers, rows, columns, value):
    """Rows with `value` in one of `columns`, for those of them in which the library takes it."""
    for at in columns:
        try:
            changed = _with_cells(rows, np.full(len(rows), at), [value] * len(rows))
            answers(changed)
        except (ValueError, TypeError):
            continue
        yield changed


def _sample(model, rows, inputs, features):
    random = np.random.default_rng(0)
    given = sparse.csr_matrix if sparse.issparse(rows) else lambda table: table.copy()
    rows = rows.toarray() if sparse.issparse(rows) else rows
    estimator = _unwrap(model)[1]
    classifies = is_classifier(estimator)
    used = {each.at for each in features}

    def answers(table):
        return model.predict(given(table))

    def scores(table):
        return (model.predict_proba if classifies else model.predict)(given(table)).reshape(len(table), -1)

    def cell(at, value):
        each = inputs[at]
        if at not in used or _is_missing(value):
            return None
        return each.text(value) if each.boolean or each.categories or each.levels else _number(value)

    def some(count):
        return _take(rows, random.permutation(len(rows))[:count])

    plain = [at for at in random.permutation(sorted(used)) if inputs[at].levels is None and not inputs[at].boolean]
    kinds = {at: inputs[at].dtype.kind for at in plain}
    numeric = [at for at in plain if kinds[at] in "fiu" and not (inputs[at].categories or inputs[at].coded)]
    tables = [some(_SAMPLE_ROWS)]
    if numeric:
        tables += _beside_thresholds(scores, rows, numeric, _missing_codes(estimator, features), random)
    tables += _unusual(answers, some(4), [at for at in plain if kinds[at] in "fO"][:20], np.nan)
    texts = [at for at in plain if kinds[at] == "O" and inputs[at].categories]
    tables += _unusual(answers, some(4), texts[:20], "an unseen category")

    sample = {"rows": [], "labels": [] if classifies else None, "scores": []}
    for table in tables:
        columns = [[cell(at, value) for value in _column(table, at)] for at in range(len(inputs))]
        sample["rows"] += zip(*columns)
        sample["scores"] += scores(table).tolist()
        if classifies:
            sample["labels"] += [_text(each) for each in answers(table)]
    return sample
