name: espalier-spark
channels: [conda-forge]
dependencies: [python=3.12, pyspark=4.1, numpy, pandas, openjdk=17]
