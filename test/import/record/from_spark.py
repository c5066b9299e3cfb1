import os
import re
import sys

import numpy as np
import pyspark
from probes import Case
from pyspark.ml import Pipeline, classification, feature, regression
from pyspark.sql import SparkSession

VERSION = pyspark.__version__
LABELS = ["no", "yes", "maybe"]

os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.sql.shuffle.partitions", "2")
    .getOrCreate()
)


def table(data, x, y=None):
    types = [f"{name} {'string' if at in data.categories else 'double'}" for at, name in enumerate(data.names)]

    def cell(at, value):
        if at in data.categories:
            return None if value is None else str(value)
        return np.nan if value is None else value

    rows = [[cell(at, value) for at, value in enumerate(data.cells(row))] for row in x]
    if y is None:
        return spark.createDataFrame(rows, ", ".join(types))
    types.append(f"outcome {'string' if isinstance(y[0], str) else 'double'}")
    return spark.createDataFrame([[*row, each] for row, each in zip(rows, y)], ", ".join(types))


def case(path, data, target, estimator, encoding="index", whole=True):
    """The categories are the last columns. With `whole` the pipeline is saved, and otherwise only its model."""
    y = data.targets[target].tolist()
    named_classes = whole and target != "value" and max(y) < len(LABELS)
    y = [LABELS[each] if named_classes else float(each) for each in y]
    texts = [data.names[at] for at in data.categories]
    slots = [f"{name}_index" for name in texts]
    stages = [feature.StringIndexer(inputCols=texts, outputCols=slots, handleInvalid="keep")] if texts else []
    if encoding == "one-hot":
        stages.append(feature.OneHotEncoder(inputCols=slots, outputCols=[f"{name}_hot" for name in texts]))
        slots = [f"{name}_hot" for name in texts]
    numbers = [name for name in data.names if name not in texts]
    stages.append(feature.VectorAssembler(inputCols=numbers + slots, outputCol="vector", handleInvalid="keep"))
    if encoding == "vector":
        indexer = feature.VectorIndexer(inputCol="vector", outputCol="indexed", maxCategories=5, handleInvalid="keep")
        stages.append(indexer)
    if named_classes:
        stages.append(feature.StringIndexer(inputCol="outcome", outputCol="label"))
    estimator.setParams(
        featuresCol="indexed" if encoding == "vector" else "vector",
        labelCol="label" if named_classes else "outcome",
        leafCol="leaves",
        maxBins=48,
        seed=1,
    )
    # Spark trains on no gap in a number, although it answers for one.
    x = data.x.copy()
    x[:, : len(numbers)] = np.nan_to_num(x[:, : len(numbers)])
    fitted = Pipeline(stages=[*stages, estimator]).fit(table(data, x, y))
    model = fitted.stages[-1]
    (fitted if whole else model).save(str(path))
    for litter in [*path.rglob(".*.crc"), *path.rglob("_SUCCESS")]:
        litter.unlink()

    def ask(x, *columns):
        return zip(*fitted.transform(table(data, x)).select(*columns).collect())

    def leaves(x):
        [vectors] = ask(x, "leaves")
        return np.array([each if isinstance(each, float) else each.toArray() for each in vectors], int)

    def predict(x):
        if target == "value":
            [answers] = ask(x, "prediction")
            return {"answers": answers}
        answers, shares = ask(x, "prediction", "probability")
        names = fitted.stages[-2].labels if named_classes else range(model.numClasses)
        return {"answers": [names[int(each)] for each in answers], "probabilities": [each.toArray() for each in shares]}

    splits = [(int(at), float(t)) for at, t in re.findall(r"feature (\d+) <= (\S+)\)", model.toDebugString)]
    return Case(path, data, [split for split in splits if split[0] < len(numbers)], leaves, predict, named=whole)


def variants(data, folder):
    few = {"maxDepth": 3}
    plain = data.numbers()
    tree = classification.DecisionTreeClassifier(maxDepth=4).setThresholds([0.2, 0.3, 0.5])
    yield case(folder / "tree-many", data, "many", tree)
    yield case(folder / "tree-value", plain, "value", regression.DecisionTreeRegressor(**few), whole=False)
    forest = classification.RandomForestClassifier(numTrees=3, **few)
    yield case(folder / "forest-many", data, "many", forest, "one-hot")
    yield case(folder / "forest-value", data, "value", regression.RandomForestRegressor(numTrees=3, **few), "vector")
    yield case(folder / "boosted-two", data, "two", classification.GBTClassifier(maxIter=3, **few))
    shifted = classification.GBTClassifier(maxIter=3, **few).setThresholds([0.8, 0.2])
    yield case(folder / "boosted-thresholds", plain, "two", shifted, whole=False)
    yield case(folder / "boosted-value", plain, "value", regression.GBTRegressor(maxIter=3, **few), whole=False)
