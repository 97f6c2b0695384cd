"""Write the scores in README.md and docs/, and their figure, from what rebuild_models.py left."""

import re
from pathlib import Path

import pandas as pd

from lumiscout import predict
from lumiscout.activators.chromium import LINE_BELOW_NM
from lumiscout.activators.d3 import VERDICTS
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.prediction.bulk import BULK_TARGETS
from lumiscout.prediction.energies.edges import shipped_edges
from lumiscout.prediction.shipped import bulk_model, shipped_model, shipped_models
from lumiscout.report.figures.parity import parity_plot
from lumiscout.report.figures.style import new_figure
from lumiscout.report.figures.training import reliability_plot
from rebuilding.scoring import BY_FAMILY, BY_SYSTEM, LAST_FIFTH, summarise

ROOT = Path(__file__).parents[1]
HELD_OUT = ROOT / "build" / "held-out"
VALENCE = "eu2_probability"
SPLITS = (BY_SYSTEM, BY_FAMILY, LAST_FIFTH)
MAIN = ("eu2_emission_nm", "ce3_emission_nm", "ce3_5d1_ev", "u_ev", VALENCE)
FAMILY_SYSTEMS = 20
WORST = 4
LINE_EV = 0.12
Scores = dict[str, float]


def table(header: list[str], rows: list[list[object]]) -> str:
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 1.5 else f"{value:.3f}"


def label(name: str) -> str:
    quantity = QUANTITIES[name]
    return (
        "Eu valence, wrong" if name == VALENCE else ", ".join(filter(None, [quantity.label, quantity.unit]))
    )


def error(scores: Scores, prefix: str = "") -> float:
    """The MAE, or for the valence the share that is wrong."""
    return 1 - scores[f"{prefix}accuracy"] if "accuracy" in scores else scores[f"{prefix}mae"]


def shown(scores: Scores, prefix: str = "") -> str:
    return f"{error(scores, prefix):.1%}" if "accuracy" in scores else number(error(scores, prefix))


def own(scores: Scores) -> str:
    spread = scores["standard_error"]
    return f"**{shown(scores)}** ± " + (f"{spread:.1%}" if "accuracy" in scores else number(spread))


def shipped_scores() -> dict[str, dict[str, Scores]]:
    return {name: scores for model in shipped_models() for name, scores in model.info["scores"].items()}


def headline() -> str:
    """The README's table, from the shipped models alone."""
    scores = shipped_scores()
    rows = [
        [label(name), f"{scores[name][BY_SYSTEM]['systems']:.0f}"]
        + [
            cell
            for split in (scores[name][BY_SYSTEM], scores[name][BY_FAMILY])
            for cell in (own(split), shown(split, "trees_"), shown(split, "published_"))
        ]
        for name in (*MAIN, "cr3_emission_nm", "mn4_emission_nm")
    ]
    header = ["Mean error, from the formula alone", "Systems", "New system", "trees", "published"]
    return table([*header, "New family", "trees", "published"], rows)


def by_split(summary: dict[str, dict[str, Scores]], names: list[str]) -> str:
    rows = [
        [
            *(
                label(name) if split == BY_SYSTEM else "",
                split,
                f"{s['systems']:.0f} ({s['hosts']:.0f})",
                own(s),
            ),
            *(shown(s, prefix) for prefix in ("trees_", "published_", "mean_")),
            *(f"{1 - error(s) / error(s, prefix):.0%}" for prefix in ("trees_", "mean_")),
            f"{s['coverage']:.0%}",
        ]
        for name in names
        for split, s in summary[name].items()
    ]
    header = ["", "split", "systems (hosts)", "lumiscout", "trees", "published", "the mean"]
    return table([*header, "saved on trees", "on the mean", "covered"], rows)


def valence(scores: dict[str, Scores]) -> str:
    names = ("accuracy", "precision", "recall", "f_score")
    rows = [
        [model, *(f"{s[prefix + name]:.1%}" for name in names), f"{s[prefix + 'brier']:.3f}"]
        for s in [scores[BY_SYSTEM]]
        for model, prefix in (("lumiscout", ""), ("trees", "trees_"), ("published", "published_"))
    ]
    return table([BY_SYSTEM, "accuracy", "precision", "recall", "F", "Brier"], rows)


def computed() -> str:
    rows = [
        [label(name), f"{s['hosts']:,.0f}", own(s), shown(s, "mean_"), f"{s['coverage']:.0%}"]
        for name in BULK_TARGETS
        for s in [bulk_model().info["scores"][name][BY_SYSTEM]]
    ]
    return table(["", "hosts", "lumiscout", "the mean", "covered"], rows)


def families(folds: pd.DataFrame) -> str:
    cells = {
        (label(name), family): f"{shown(s)}, {s['coverage']:.0%} ({s['systems']:,.0f})"
        for family, rows in folds[folds.target.isin([*MAIN, "pbe_gap_ev"])].groupby("family")
        for name, splits in summarise(rows).items()
        if (s := splits[BY_SYSTEM])["systems"] >= FAMILY_SYSTEMS
    }
    text = pd.Series(cells).unstack().fillna("")
    return table(["", *text.columns], text.reset_index().to_numpy().tolist())


def worst(folds: pd.DataFrame) -> str:
    hosts = folds.groupby(["target", "host"], as_index=False)[["measured", "predicted"]].mean()
    hosts["error"] = hosts.predicted - hosts.measured
    hosts = hosts.sort_values("error", key=abs, ascending=False).groupby("target").head(WORST)
    misses = hosts.host + [f" {miss:+.{0 if abs(miss) > 10 else 2}f}" for miss in hosts.error]
    return table(
        ["", "predicted − measured"],
        [[label(name), "; ".join(misses[hosts.target == name])] for name in MAIN[:-1]],
    )


def structures() -> str:
    rows = [
        [
            label(name) if split == BY_SYSTEM else "",
            split,
            f"{s['systems']:.0f}",
            own(s),
            shown(s, "formula_"),
            f"{s['coverage']:.0%}",
        ]
        for name, splits in shipped_model("sites").info["scores"].items()
        for split, s in splits.items()
    ]
    return table(["", "split", "systems", "structure", "formula", "covered"], rows)


def d3(predictions: pd.DataFrame) -> str:
    """What follows from the held-out peak and width of Cr3+, and the site rules on the cited emitters."""
    labels = ["split", "seed", "system", "host"]
    own = predictions[predictions.split != LAST_FIFTH]
    peak, width = (own[own.target == name].set_index(labels) for name in ("cr3_emission_nm", "cr3_fwhm_nm"))
    peak, width = peak.align(width, join="inner", axis=0)
    columns = ["measured", "predicted", "trees", "mean"]
    in_ev = HC_EV_NM * width[columns] / peak[columns] ** 2
    errors = in_ev[columns[1:]].sub(in_ev.measured, axis=0).abs()
    is_line = in_ev.measured < LINE_EV
    said = peak[columns[1:]] < LINE_BELOW_NM
    said["mean"] = False

    def voted(values: pd.DataFrame, form: str) -> list[list[object]]:
        means = values.groupby(["split", "system"]).mean().groupby("split").mean()
        return [
            [split, *(form.format(value) for value in means.loc[split])] for split in (BY_SYSTEM, BY_FAMILY)
        ]

    parts = {
        "Cr3+ band width, MAE in eV": voted(errors, "{:.4f}"),
        "line or band, wrong": voted(said.ne(is_line, axis=0), "{:.1%}"),
        f"lines taken for bands ({is_line.groupby('host').any().sum()} hosts)": voted(
            ~said[is_line], "{:.0%}"
        ),
    }
    rows = [[what if row is own[0] else "", *row] for what, own in parts.items() for row in own]
    verdicts = []
    for ion in (ion for ion in ACTIVATORS.values() if ion.field):
        hosts = predictions[predictions.target == ion.emission.name].host.unique()
        shares = predict(hosts, activator=ion.name, evidence="none")[ion.column("verdict")].value_counts(
            normalize=True
        )
        verdicts.append([ion.name, len(hosts), *(f"{shares.get(name, 0):.0%}" for name in VERDICTS)])
    header = ["cited emitters", "hosts", *(name.replace("_", " ") for name in VERDICTS)]
    return table(["", "split", "lumiscout", "trees", "a constant"], rows) + "\n\n" + table(header, verdicts)


def paper() -> str:
    names = {"key": "leaving one composition out", "system": "ten folds by chemical system"}
    scores = pd.read_parquet(HELD_OUT / "paper.parquet").itertuples()
    return table(
        ["split", "MAE, eV", "RMSE"], [[names[row.by], number(row.mae), number(row.rmse)] for row in scores]
    )


def percent(scores: Scores, name: str) -> str:
    return f"{scores[name]:.0%}" if name in scores else ""


def verdict_sections() -> dict[str, str]:
    scores, fifth = (shipped_edges().info[name] for name in ("scores", "last_fifth_scores"))
    ions = [ion for ion in scores if ion in ACTIVATORS]
    verdicts = [
        [
            f"{ion} {group}",
            f"{s['hosts']:.0f}",
            *(percent(s, name) for name in (*ACTIVATORS[ion].verdicts, "chance")),
        ]
        for ion in ions
        for group in ("emitters", "dark", "model-labelled dark")
        if (s := scores[ion][group])["hosts"]
    ]
    chances = [
        [
            ion,
            f"{s['hosts']:.0f}",
            percent(s, "chance"),
            percent(s, "emit"),
            f"{s['t50_hosts']:.0f}",
            percent(s, "stable"),
        ]
        for ion in ions
        for name, s in scores[ion].items()
        if name.startswith("chance to")
    ]
    energies = [
        [
            name,
            f"{s['values']:.0f}",
            f"{s['rmse']:.2f}",
            f"{s['constant_rmse']:.2f}",
            percent(s, "coverage"),
            f"{fifth['energies'][name].get('rmse', ''):.4}",
        ]
        for name, s in scores["energies"].items()
    ]
    ranks = " and ".join(
        f"{scores[ion]['T50']['rank_correlation']:.2f} for {ion} ({scores[ion]['T50']['hosts']:.0f} hosts)"
        for ion in ions
    )
    return {
        "verdicts": table(
            [
                "held out",
                "hosts",
                "promising",
                "marginal",
                "quenched",
                "the fourth verdict",
                "mean chance of promising",
            ],
            verdicts,
        ),
        "chances": table(
            [
                "",
                "hosts",
                "mean chance of promising",
                "that emit",
                "hosts with a T50",
                "of which above 340 K",
            ],
            chances,
        ),
        "energies": table(
            ["held out", "values", "RMSE, eV", "of a constant", "covered", "RMSE on the last fifth"], energies
        )
        + f"\n\nThe 5d distance's rank correlation with T50 is {ranks}.",
    }


def draw(first_seed: pd.DataFrame) -> None:
    figure, axes = new_figure(11, 7.4, 2, 3)
    by_target = dict(iter(first_seed.groupby("target")))
    reliability_plot(by_target[VALENCE].measured, by_target[VALENCE].predicted, axes.flat[-1])
    for name, panel in zip((*MAIN[:-1], "eu2_fwhm_nm"), axes.flat, strict=False):
        rows = by_target[name]
        target = QUANTITIES[name]
        parity_plot(rows.measured, rows.predicted, label=target.label, unit=target.unit, axes=panel)
    figure.savefig(ROOT / "docs" / "images" / "accuracy.png", dpi=95)


def fill(page: Path, sections: dict[str, str]) -> None:
    text = page.read_text()
    for name, content in sections.items():
        text = re.sub(
            rf"(<!-- {name} -->\n).*?(<!-- end -->)",
            rf"\g<1>{content}\n\g<2>",
            text,
            count=1,
            flags=re.DOTALL,
        )
    page.write_text(text)


def main() -> None:
    files = [path for path in sorted(HELD_OUT.iterdir()) if path.stem not in ("sites", "paper")]
    predictions = pd.concat(map(pd.read_parquet, files), ignore_index=True)
    summary = summarise(predictions)
    folds = predictions[predictions.split == BY_SYSTEM]
    small = [name for name in QUANTITIES if name in summary and name.startswith(("cr3", "mn4"))]
    sections = {
        "main": by_split(summary, list(MAIN)),
        "valence": valence(summary[VALENCE]),
        "extra": by_split(
            summary,
            [name for name in QUANTITIES if name in summary and name not in (*MAIN, *BULK_TARGETS, *small)],
        ),
        "small": by_split(summary, small),
        "d3": d3(predictions),
        "computed": computed(),
        "families": families(folds),
        "worst": worst(folds),
        "structures": structures(),
        "paper": paper(),
    }
    fill(ROOT / "docs" / "accuracy.md", sections | verdict_sections())
    fill(ROOT / "README.md", {"scores": headline()})
    draw(folds[folds.seed == 0])


if __name__ == "__main__":
    main()
