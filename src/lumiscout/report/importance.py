"""Which features the valence classifier leans on."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from lumiscout.report.figures.style import BLUE, INK, RED, literal, new_figure


def importance_figure(coefficients: pd.Series, top: int = 20) -> Figure:
    """Draw the largest standardised coefficients of the valence classifier as bars.

    Parameters
    ----------
    coefficients : pandas.Series
        One for each feature, by its name, as `ValenceClassifier.importance` gives them.
    top : int
        How many to draw.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import pandas as pd
    >>> figure = importance_figure(pd.Series({"mean_radius": 0.8, "oxygen_share": -1.1}))
    >>> figure.savefig("importance.pdf")  # doctest: +SKIP
    """
    smallest_first = coefficients.abs().argsort(kind="stable").to_numpy()
    shown = coefficients.iloc[smallest_first[-top:]]
    figure, axes = new_figure(6.0, 1.2 + 0.22 * len(shown))
    labels = [literal(str(name).replace("_", " ")) for name in shown.index]
    axes.barh(range(len(shown)), shown, color=[BLUE if value > 0 else RED for value in shown], height=0.7)
    axes.set_yticks(range(len(shown)), labels)
    axes.set_ylim(-0.7, len(shown) - 0.3)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlabel("Change in the log odds of Eu²⁺ per standard deviation")
    keys = [Patch(color=BLUE, label="favours Eu²⁺"), Patch(color=RED, label="favours Eu³⁺")]
    figure.legend(handles=keys, frameon=False, fontsize=9, loc="outside upper right", ncols=2)
    return figure
