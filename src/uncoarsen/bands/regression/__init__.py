"""Regression with banded variables on either side, by multiple imputation.

Start with `pooled`, which fits every completed data set. `imputation` completes them, `formula`
turns their columns into a design matrix, and `fitting` fits one.
"""
