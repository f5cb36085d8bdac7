"""`CountLikelihoodClassifier` beside llp-learn's alter-SVM with 10 restarts, on the UCI sets."""

import json
import os
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from harness import HERE, Result, peer_python
from threadpoolctl import threadpool_limits

from uncoarsen import CountLikelihoodClassifier
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.repeats import estimate
from uncoarsen.studies.counts.accuracy import fit_quietly
from uncoarsen.studies.groups_paper.data import GroupProblem, group_problem

UCI_SETS = ("australian", "breast_cancer", "heart", "votes")


def _alter_svm(problems: list[GroupProblem]) -> list[dict]:
    # llp-learn's other methods need PyTorch, but the alter-SVM does not.
    python = peer_python("llp-learn", ["scikit-learn>=1.6,<2"], no_deps=["llp-learn==1.6.0"])
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder) / f"{i}.npz") for i in range(len(problems))]
        for path, problem in zip(paths, problems, strict=True):
            encoder = FeatureEncoder().fit(problem.X_train)
            train, test = encoder.transform(problem.X_train), encoder.transform(problem.X_test)
            np.savez(path, train=train, test=test, groups=problem.groups, shares=problem.shares)
        command = [str(python), str(HERE / "peer_alter_svm.py"), *paths]
        single = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=single)
    return json.loads(done.stdout.splitlines()[-1])


def _ours(problem: GroupProblem) -> dict:
    start = time.process_time()
    model = CountLikelihoodClassifier(random_state=0)
    fit_quietly(model, problem.X_train, problem.shares, problem.groups)
    return {"seconds": time.process_time() - start, "labels": model.predict(problem.X_test)}


def run(
    repeats: int = 2, group_counts: tuple[int, ...] = (5, 20, 50), seed: int = 2026
) -> list[Result]:
    """Fit both to the same releases on one thread, and compare CPU time and test accuracy."""
    # Each release has a split of its own, so that the paired differences are independent.
    cells = list(product(UCI_SETS, group_counts, range(repeats)))
    problems = [group_problem(name, n, "random", seed, i) for i, (name, n, _) in enumerate(cells)]
    with threadpool_limits(1):
        answers = {"ours": [_ours(problem) for problem in problems], "peer": _alter_svm(problems)}
    seconds = pd.DataFrame({who: [fit["seconds"] for fit in fits] for who, fits in answers.items()})
    accuracy = pd.DataFrame(
        {
            who: [100 * p.accuracy(fit["labels"]) for p, fit in zip(problems, fits, strict=True)]
            for who, fits in answers.items()
        }
    )
    results = []
    for n in [*group_counts, None]:
        chosen = [n in (None, cell[1]) for cell in cells]
        mean, right = seconds[chosen].mean(), accuracy[chosen]
        speed, lead = mean["peer"] / mean["ours"], estimate(right["ours"] - right["peer"])
        times = f"{mean['ours']:.2f} s a fit against {mean['peer']:.1f} s: {speed:.0f}×"
        scores = (
            f"{right['ours'].mean():.1f}% against {right['peer'].mean():.1f}%: "
            f"{lead.mean:+.1f} ± {lead.se:.1f} points"
        )
        if n is not None:
            results.append(
                Result(f"UCI sets in {n} groups, against alter-SVM", f"{times}; {scores}")
            )
            continue
        work = f"`CountLikelihoodClassifier` against alter-SVM, all {len(cells)} releases"
        results += [
            Result(f"{work}: speed", times, "10×", bool(speed >= 10)),
            Result(f"{work}: accuracy", scores, "within 2 SE", bool(lead.mean >= -2 * lead.se)),
        ]
    return results
