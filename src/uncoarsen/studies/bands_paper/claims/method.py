"""The claims of §2, on edges and on the bands' normals. Chapters 1 and 2 judge them."""

import pandas as pd

from uncoarsen.studies.bands_paper.claims.judging import NOMINAL, Judge, cut, in_percent
from uncoarsen.studies.bands_paper.comparisons import gains
from uncoarsen.studies.bands_paper.discretization import FEW
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.rules import ALWAYS, BETTER, OFTEN, Bar, Measure

# The paper's shares of exact rows on real data.
SHARES = (0.05, 0.1, 0.2)


def kmeans_gains(fresh: pd.DataFrame) -> pd.DataFrame:
    """Return the ``gain`` of k-means edges over each ``rival``, split by split."""
    hidden = fresh.pivot(index=["dataset", "repeat"], columns="method", values="hidden")
    each = 1 - hidden.drop(columns="kmeans").rdiv(hidden["kmeans"], axis=0)
    return each.rename_axis(columns="rival").stack().rename("gain").reset_index()


def edge_claims(fresh: pd.DataFrame, reach: pd.DataFrame) -> list[Claim]:
    """Judge `discretization.fresh_edges_study` and `discretization.reach_study`."""
    judge = Judge()
    return [
        *judge(
            "2.2",
            "Least-squares clustering, such as k-means, can help to place the edges well.",
            kmeans_gains(fresh),
            Measure("gain", "cut in the variance hidden among fresh rows", BETTER, in_percent),
            quantifier=OFTEN,
            by=["dataset", "rival"],
            over="comparisons with equal-width and with quantile edges",
            exhibit="fresh_edges",
        ),
        *judge(
            "2.2",
            "A few exact values in a band are enough to draw conclusions about the whole band.",
            reach,
            Measure(
                "held",
                f"share of a band's other values inside the 95% range from {FEW} exact ones",
                Bar(low=NOMINAL.low),
                in_percent,
            ),
            over="bands of five data sets",
            exhibit="reach",
        ),
    ]


def density_claims(shapes: pd.DataFrame, regressors: pd.DataFrame) -> list[Claim]:
    """Judge `toy.shape_study` and `latent_regressors.regressors_study`."""
    usual = regressors["share"].isin(SHARES).all()
    return [
        *Judge()(
            "2.3",
            "A normal fitted to a band's exact values approximates the distribution within the "
            "band.",
            shapes,
            Measure(
                "distance",
                "largest gap between the two distribution functions",
                Bar(high=0.2),
                "{:.2f}".format,
            ),
            quantifier=ALWAYS,
            by=["band"],
            over="toy example's bands",
            exhibit="shapes",
        ),
        *Judge("" if usual else "The paper uses 5%, 10% or 20% exact rows on these data.")(
            "2.4",
            "The density features can serve other regressors, not only least squares.",
            gains(regressors, "model 2", "model 1", ["regressor"]),
            cut("model 2", "model 1", BETTER),
            quantifier=OFTEN,
            by=["regressor"],
            over="three regressors",
            exhibit="regressors",
        ),
    ]
