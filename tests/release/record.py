"""Record what a release offers. In a checkout of it: ``PYTHONPATH=src python record.py FOLDER``."""

import argparse
import gzip
import inspect
import io
import json
import pickle
import pkgutil
import re
import shutil
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd


def arguments(function):
    """Return the arguments' names, in order. A star marks those that are given by name only."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if "VAR" not in p.kind.name]
    return " ".join(("*" if p.kind is p.KEYWORD_ONLY else "") + p.name for p in named)


def flags(parser):
    """Return the options of every command."""
    found = {parser.prog: []}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                found |= flags(command)
        else:
            found[parser.prog] += action.option_strings
    return found


def _mentioned(root):
    """Return the names that the user docs show."""
    texts = [page.read_text() for page in [root / "README.md", *root.glob("book/**/*.md")]]
    names = {name for text in texts for name in re.findall(r"uncoarsen(?:\.\w+)+", text)}
    for text in texts:
        for module, listed in re.findall(r"^from (uncoarsen\S*) import (.+)", text, re.M):
            names |= {f"{module}.{name.strip()}" for name in listed.split(",")}
        for name in re.findall(r"automodule:: (\S+)", text):
            module = vars(_resolved(name))
            own = [key for key, item in module.items() if getattr(item, "__module__", "") == name]
            names |= {f"{name}.{key}" for key in own if key[0] != "_"}
    return sorted(name for name in names if _resolved(name) is not None)


def _resolved(name):
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return None


def interface(root):
    import uncoarsen
    from uncoarsen.cli import make_parser
    from uncoarsen.publishing.sources import Book, read_parameters

    names = {}
    for name in [*(f"uncoarsen.{name}" for name in uncoarsen.__all__), *_mentioned(root)]:
        item = _resolved(name)
        own = str(getattr(item, "__module__", "")).startswith("uncoarsen")
        warning = inspect.isclass(item) and issubclass(item, BaseException)
        names[name] = arguments(item) if own and callable(item) and not warning else None
    book = Book(root)
    chapters = {name: list(read_parameters(book.notebook(name))) for name in book.chapters}
    return {"names": names, "flags": flags(make_parser()), "parameters": chapters}


def rows(n=120):
    """Return features, values, groups and shares. No random draw, so that they never change."""
    i = np.arange(n)
    X = pd.DataFrame({"a": np.sin(i), "b": np.cos(2.3 * i), "c": np.array(["u", "v", "w"])[i % 3]})
    y = np.exp(1 + X["a"] * 0.6 + 0.3 * np.sin(7.7 * i))
    groups = np.argsort(np.argsort(X["a"] + 2 * np.sin(5.1 * i))) // 10
    return X, y, groups, (y > 2.7).groupby(groups).transform("mean")


def predictions(model, X):
    methods = ("predict", "predict_proba", "predict_interval", "predict_from_features")
    found = {m: getattr(model, m)(X) for m in methods if hasattr(model, m)}
    if hasattr(model, "table_"):
        found |= {"table": model.table_, "interval": model.interval(0.8)}
    elif hasattr(model, "sample") and "random_state" in inspect.signature(model.sample).parameters:
        found["sample"] = model.sample(X, 2, random_state=0)
    if hasattr(model, "freedom_"):
        found["errors"] = np.sqrt(np.diag(model.covariance_))
    return {name: np.asarray(values, float).tolist() for name, values in found.items()}


def _band_estimators():
    import uncoarsen as u
    from uncoarsen.bands.baselines import BandMeanRegressor, MidpointRegressor

    X, y, groups, _ = rows()
    i = np.arange(len(X))
    bands, both_open = u.Bands([0, 2, 3, 4.5, np.inf]), u.Bands([-np.inf, 2, 3, np.inf])
    banded, some = X.assign(band=bands.assign(y)), y.where(i % 2 == 0)
    weights = {"sample_weight": 1.0 + i % 4}
    bounded = X.assign(low=np.floor(y) - i % 2, high=np.where(y > 4, np.inf, np.floor(y) + 1))
    whole = (10 * y).round()
    tens = u.Bands([0, 20, 30, 45, np.inf])
    titled = banded.assign(
        title=[f"job {k % 55}" for k in i], band=banded["band"].where(i % 17 > 0)
    )

    def recovery(*bands, **more):
        return u.BandRecovery(*bands, random_state=0, **more)

    return [
        ("recovery", recovery(bands), banded, some, {}),
        ("recovery without exact rows", recovery(bands), banded, None, {}),
        ("recovery with weights", recovery(bands), banded, some, weights),
        ("recovery with bounds", recovery(bounds=("low", "high")), bounded, None, weights),
        ("recovery, open", recovery(both_open), X.assign(band=both_open.assign(y)), None, {}),
        ("recovery with titles", recovery(bands), titled, some, {}),
        (
            "recovery of whole numbers",
            recovery(tens),
            X.assign(band=tens.assign(whole.clip(upper=50))),
            whole.clip(upper=50).where(i % 2 == 0),
            {},
        ),
        ("interval", u.IntervalRegressor(bands), banded, some, {}),
        ("interval with weights", u.IntervalRegressor(bands), banded, some, weights),
        ("interval with clusters", u.IntervalRegressor(bands), banded, None, {"clusters": groups}),
        ("latent", u.LatentDensityRegressor(bands), banded, y, {}),
        ("bayesian", u.BayesianLatentDensityRegressor(bands, method="exact"), banded, y, {}),
        ("band mean", BandMeanRegressor(bands), banded, some, {}),
        ("midpoint", MidpointRegressor(bands), banded, some, {}),
    ]


def _group_estimators():
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    import uncoarsen as u
    from uncoarsen.groups.paper.fuzzy import TSKRegressor
    from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
    from uncoarsen.groups.paper.rbf import RBFNetworkRegressor
    from uncoarsen.groups.tuning import TunedGroupClassifier

    X, y, groups, shares = rows()
    numbers, given = X[["a", "b"]], {"groups": groups}
    thirds = pd.get_dummies(pd.qcut(y, 3, labels=False)).groupby(groups).transform("mean")
    known = (y > 2.7).astype(float).where(y.index % 7 == 0)
    first = pd.get_dummies(X["c"]).groupby(groups).sum()
    second = pd.get_dummies((y > 2.7).map({True: "yes", False: "no"})).groupby(groups).sum()
    return [
        ("tsk", TSKRegressor(), numbers, y, {}),
        ("rbf", RBFNetworkRegressor(), numbers, y, {}),
        ("pipeline", make_pipeline(StandardScaler(), TSKRegressor()), numbers, y, {}),
        ("count", u.CountLikelihoodClassifier(), X, shares, given),
        ("count with labels", u.CountLikelihoodClassifier(), X, shares, given | {"known": known}),
        ("count of three classes", u.CountLikelihoodClassifier(), X, thirds, given),
        ("transductive", u.TransductiveClassifier(), X, shares, given),
        ("inverse calibration", u.InverseCalibrationClassifier(), X, shares, given),
        ("mean kernel", GroupMeanKernelClassifier(), X, shares, given),
        ("tuned", TunedGroupClassifier(u.TransductiveClassifier()), X, shares, given),
        ("table", u.EcologicalTable(), first, second, {}),
        (
            "table with absentees",
            u.EcologicalTable("home"),
            first + 1,
            second,
            {"electorate": "rows"},
        ),
    ]


def estimators():
    """Yield each estimator's name, with its stored bytes, its features and its predictions."""
    for name, model, features, target, more in [*_band_estimators(), *_group_estimators()]:
        model.fit(features, target, **more)
        stored = io.BytesIO(pickle.dumps(model))
        if "with" in name.split():
            joblib.dump(model, stored := io.BytesIO())
        columns = {key: values.tolist() for key, values in features.items()}
        yield name, (stored.getvalue(), columns, predictions(model, features))


def audits():
    """Return what two small audits write as JSON."""
    from uncoarsen.audit.bands import audit_bands
    from uncoarsen.audit.groups import audit_groups

    X, y, groups, _ = rows(300)
    people = X.assign(ill=(y > 2.7).astype(int), ward=groups // 3)
    return {
        "bands": audit_bands(X.assign(pay=y), "pay", [0, 2, 3, np.inf], repeats=2).to_dict(),
        "groups": audit_groups(people, "ill", "ward", repeats=2).to_dict(),
    }


def rerun(root, folder):
    import nbformat
    import papermill

    from uncoarsen.publishing.records import read_results

    done = papermill.execute_notebook(root / "notebooks/01_discretization.ipynb", None, {"seed": 7})
    done.metadata.pop("papermill")
    for output in (o for cell in done.cells for o in cell.get("outputs", [])):
        output.get("data", {}).pop("image/png", None)
    (folder / "rerun.ipynb.gz").write_bytes(gzip.compress(nbformat.writes(done).encode(), mtime=0))
    tables = {name: table.to_csv(index=False) for name, table in read_results(done).items()}
    (folder / "rerun_tables.json").write_text(json.dumps(tables, indent=1))


if __name__ == "__main__":
    checkout, out = Path.cwd(), Path(sys.argv[1])
    (out / "interface.json").write_text(json.dumps(interface(checkout), indent=1))
    (out / "estimators.pickle.gz").write_bytes(gzip.compress(pickle.dumps(dict(estimators()))))
    rerun(checkout, out)
    (out / "audits.json").write_text(json.dumps(audits()))
    shutil.copy(checkout / "profiles.yml", out)
