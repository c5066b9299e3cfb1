"""Trains a pipeline on Spark and saves it for `espalier import`.

    python train.py TABLE.csv TARGET FOLDER [--ignore a,b] [--trees N] [--depth N] [--predictions FILE]
"""

import argparse
import os
import sys
from pathlib import Path

import pyspark
from pyspark.ml import Pipeline
from pyspark.ml.classification import DecisionTreeClassifier, RandomForestClassifier
from pyspark.ml.feature import StringIndexer, VectorAssembler
from pyspark.sql import SparkSession

parser = argparse.ArgumentParser()
parser.add_argument("table")
parser.add_argument("target")
parser.add_argument("folder")
parser.add_argument("--ignore", default="")
parser.add_argument("--trees", type=int, default=1)
parser.add_argument("--depth", type=int, default=5)
parser.add_argument("--predictions", help="also write Spark's answer for each row, as `espalier predict` prints it")
arguments = parser.parse_args()

# On a real cluster, spark-submit supplies all of this: keep only SparkSession.builder.getOrCreate().
home = Path(pyspark.__file__).parent
os.environ.update(
    SPARK_HOME=str(home),
    SPARK_SCALA_VERSION=next(home.glob("jars/spark-core_*")).name.split("_")[1].split("-")[0],
    SPARK_LOCAL_IP="127.0.0.1",
    PYSPARK_PYTHON=sys.executable,
)
spark = (
    # Two executors, each a process with one core and 1,024 MB.
    SparkSession.builder.master("local-cluster[2,1,1024]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.log.level", "ERROR")
    .getOrCreate()
)

table = spark.read.csv(arguments.table, header=True, inferSchema=True)
columns = [name for name in table.columns if name not in [arguments.target, *arguments.ignore.split(",")]]
texts = [name for name, kind in table.dtypes if kind == "string" and name in columns]
slots = {name: f"{name}_index" for name in texts}
stages = [
    *(StringIndexer(inputCol=name, outputCol=slot, handleInvalid="keep") for name, slot in slots.items()),
    StringIndexer(inputCol=arguments.target, outputCol="label_index"),
    VectorAssembler(inputCols=[slots.get(name, name) for name in columns], outputCol="features"),
]
settings = {"labelCol": "label_index", "maxDepth": arguments.depth, "seed": 1}
if arguments.trees == 1:
    stages.append(DecisionTreeClassifier(**settings))
else:
    stages.append(RandomForestClassifier(**settings, numTrees=arguments.trees))
model = Pipeline(stages=stages).fit(table)
model.save(arguments.folder)

if arguments.predictions:
    labels = model.stages[len(texts)].labels
    answers = [labels[int(row.prediction)] for row in model.transform(table).select("prediction").collect()]
    Path(arguments.predictions).write_text("\n".join(["prediction", *answers]) + "\n", encoding="utf-8")
spark.stop()
