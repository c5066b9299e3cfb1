# The peers that the benchmarks run beside espalier.
name: espalier-peers
channels: [conda-forge]
dependencies: [python=3.12, scikit-learn, pandas, m2cgen, xgboost, lightgbm, shap]
