"""Fits the trees that the devices suite compiles, and gives each one's held-out rows and m2cgen's C."""

import json
import sys
from pathlib import Path

import m2cgen
import numpy as np
from frames import read_frame, request
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

sys.path.insert(0, str(Path(__file__).parents[3] / "templates"))
from export_sklearn import export


def fit(case):
    frame = read_frame(case["path"])
    y = frame.pop(case["target"]).to_numpy()
    x = frame.to_numpy(dtype=np.float32)
    x_fit, x_test, y_fit, _ = train_test_split(x, y, test_size=0.3, random_state=case["seed"], stratify=y)
    settings = {"max_depth": case.get("depth"), "random_state": 0}
    model = RandomForestClassifier(case["trees"], **settings) if "trees" in case else DecisionTreeClassifier(**settings)
    export(model.fit(x_fit, y_fit), case["file"])
    return {"rows": x_test[:1000].tolist(), "m2cgen": m2cgen.export_to_c(model)}


json.dump([fit(case) for case in request()], sys.stdout)
