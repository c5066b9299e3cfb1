"""Fits one library's ensemble of so many trees or rounds on two threads. Prints its times to fit and to predict, and its score."""

import json

import pandas as pd
from frames import fastest, read_frame, request


def estimator(library, regression, columns):
    if library == "scikit-learn":
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        # For a value, espalier draws half of the columns at each split. The peer is given the same work.
        if regression:
            return RandomForestRegressor(asked["trees"], n_jobs=2, random_state=0, max_features=(columns + 1) // 2)
        return RandomForestClassifier(asked["trees"], n_jobs=2, random_state=0)
    if library == "XGBoost":
        from xgboost import XGBClassifier, XGBRegressor

        kind = XGBRegressor if regression else XGBClassifier
        return kind(n_estimators=asked["trees"], n_jobs=2, tree_method="hist", enable_categorical=True)
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMRegressor if regression else LGBMClassifier)(n_estimators=asked["trees"], n_jobs=2, verbose=-1)


def measure(library, table):
    fit = read_frame(table["fit"])
    x = pd.concat([fit, read_frame(table["test"])], ignore_index=True)
    y = x.pop(table["target"])
    regression = table["task"] == "regression"
    y = y.to_numpy(dtype=float) if regression else pd.factorize(y, sort=True)[0]
    x.columns = [f"c{place}" for place in range(x.shape[1])]
    text = x.select_dtypes(exclude="number").columns
    if library == "scikit-learn" or text.empty:
        x = pd.get_dummies(x).to_numpy(dtype="float32")
    else:
        x = x.astype({name: "category" for name in text})
    cut = len(fit)
    seconds, model = fastest(lambda: estimator(library, regression, x.shape[1]).fit(x[:cut], y[:cut]), runs=3)
    predicting = fastest(lambda: model.predict(x[:cut]), runs=3)[0]
    return {"seconds": seconds, "predicting": predicting, "score": 100 * model.score(x[cut:], y[cut:])}


asked = request()
estimator(asked["library"], False, 1)  # So that no timing includes the import.
print(json.dumps([measure(asked["library"], table) for table in asked["tables"]]))
