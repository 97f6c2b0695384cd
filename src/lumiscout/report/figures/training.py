"""Figures of a model's held-out predictions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lumiscout.activators.quantity import Scale
from lumiscout.errors import InputError
from lumiscout.report.figures.parity import parity_plot
from lumiscout.report.figures.style import BLUE, GREY, new_figure
from lumiscout.training.train import Training

_BINS = np.array([0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1])


def reliability_plot(share: pd.Series, probability: pd.Series, axes: Axes | None = None) -> Figure:
    """A valence's share of papers against the predicted probability, in bins, with standard errors."""
    panel = axes or new_figure(4.4, 4.3)[1]
    frame = pd.DataFrame({"share": share, "probability": probability})
    bins = frame.groupby(pd.cut(frame.probability, _BINS, include_lowest=True), observed=True)
    means = bins.mean()
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.9)
    panel.errorbar(
        means.probability, means.share, bins.share.sem().fillna(0), fmt="o-", color=BLUE, markersize=4
    )
    panel.text(0.04, 0.96, f"n = {len(frame):,}", transform=panel.transAxes, va="top", fontsize=9)
    panel.set(xlabel="Predicted chance of the valence", ylabel="Its share of papers", aspect="equal")
    return panel.figure  # type: ignore[return-value]


def training_figure(result: Training) -> Figure:
    """The parity plot or, for the valence, the reliability curve."""
    rows = result.predictions
    target = result.target
    if rows.empty:
        raise InputError("there is no value to plot: every sample failed")
    if target.scale is Scale.share:
        return reliability_plot(rows.measured, rows.predicted)
    groups = rows.source if "source" in rows and rows.source.nunique() > 1 else None
    return parity_plot(
        rows.measured, rows.predicted, label=target.label, unit=target.unit, groups=groups, names=rows.host
    )
