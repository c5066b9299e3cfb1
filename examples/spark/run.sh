#!/bin/sh
# Trains a forest on two Spark executors, compiles it, and checks it against both Spark and the generated code.
# It needs `espalier` and a `python` that has pyspark on the PATH, and writes to a new temporary folder.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
table=$here/../weather/weather.csv
cd "$(mktemp -d)"

python "$here/train.py" "$table" weather pipeline --ignore date --trees 20 --predictions spark.csv
espalier import pipeline --out weather.json --out weather.ts --out weather.h
espalier verify weather.json weather.ts weather.h
espalier predict weather.json "$table" | diff - spark.csv
echo "Every answer is the same as Spark's. The files are in $PWD."
