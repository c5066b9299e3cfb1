"""Trains and saves a model of 1,000 trees of depth 8, and times m2cgen on it."""

import contextlib
import json
import signal
import sys
import time
from pathlib import Path

import m2cgen
import numpy as np
from frames import request

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
sys.setrecursionlimit(100_000)
asked = request()

# A target of mostly noise and a low rate keep the trees close to full.
random = np.random.RandomState(0)
x = random.normal(size=(4000, 8))
y = np.sin(3 * x).sum(axis=1) + x.sum(axis=1) + random.normal(size=len(x))
size = {"n_estimators": 1000, "max_depth": 8, "random_state": 0, "n_jobs": 1}
if asked["library"] == "xgboost":
    from xgboost import XGBRegressor

    model = XGBRegressor(**size, learning_rate=0.001, reg_lambda=0, max_bin=64).fit(x, y)
    model.save_model(asked["path"])
elif asked["library"] == "lightgbm":
    from lightgbm import LGBMRegressor

    settings = {"num_leaves": 256, "min_child_samples": 1, "max_bin": 63, "verbose": -1}
    model = LGBMRegressor(**size, **settings, learning_rate=0.001).fit(x, y)
    model.booster_.save_model(asked["path"])
else:
    from export_sklearn import export
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(**size, max_features=2).fit(x, y)
    export(model, asked["path"])


def give_up(*_):
    raise TimeoutError


# It runs on one core and can take minutes, so this counts processor time, up to a limit.
signal.signal(signal.SIGPROF, give_up)
seconds = {}
for language in asked["languages"]:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, asked["limit"])
    with contextlib.suppress(TimeoutError):
        getattr(m2cgen, f"export_to_{language}")(model)
    signal.setitimer(signal.ITIMER_PROF, 0)
    seconds[language] = time.process_time() - start
print(json.dumps(seconds))
