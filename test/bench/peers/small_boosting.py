"""LightGBM at several small tree sizes: each model's file, and its test score in points after every round."""

import json

import lightgbm
import numpy as np
from frames import read_xy, request
from sklearn.metrics import r2_score

LEAVES = (2, 4, 8, 16, 32)
RATES = (0.2, 0.6)
MOST_LEAVES = 4000

job = request()
x, y = read_xy(job)
fitted = job["fitted"]
classes = 0 if job["task"] == "regression" else int(y.max()) + 1
outputs = classes if classes > 2 else 1
objective = {0: "regression", 2: "binary"}.get(classes, "multiclass")


def score(margins):
    if classes == 0:
        return 100 * r2_score(y[fitted:], margins)
    return 100 * np.mean((margins > 0 if classes == 2 else margins.argmax(axis=1)) == y[fitted:])


def study(leaves, rate):
    """Few bins make thresholds repeat, which the table stores once."""
    settings = {"objective": objective, "num_class": outputs, "num_leaves": leaves, "learning_rate": rate}
    settings.update(max_bin=63, min_data_in_leaf=5, lambda_l2=1, verbose=-1, num_threads=1)
    rounds = min(300, MOST_LEAVES // (leaves * outputs))
    booster = lightgbm.train(settings, lightgbm.Dataset(x[:fitted], y[:fitted]), rounds)
    margins, scores = 0, []
    for at in range(booster.current_iteration()):
        margins = margins + booster.predict(x[fitted:], start_iteration=at, num_iteration=1, raw_score=True)
        scores.append(score(margins))
    file = f"{job['path']}.{leaves}.{rate}.txt"
    booster.save_model(file)
    return {"file": file, "outputs": outputs, "scores": scores}


print(json.dumps([study(leaves, rate) for leaves in LEAVES for rate in RATES]))
