"""Write the atlas's model-labelled values, and their audit, from two independent passes of recall.

    lumiscout data fetch && python scripts/merge_recall.py

scripts/recall has what was asked (made-up decoys included) and what each pass answered. A value is kept if
the passes agree, and a quantity if its values clearly beat a model on the hosts that have a cited one.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import lumiscout
from lumiscout.activators.quantity import SIGNS_OF_LIGHT
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import element_mask
from lumiscout.chemistry.features import element_statistics
from lumiscout.datasets.atlas.choosing import USUAL
from lumiscout.datasets.atlas.table import (
    CITED,
    DARK,
    EMITS,
    LABELLED,
    STRUCTURE,
    atlas_file,
    load_atlas,
    with_quantity,
)
from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.ipop import excitation_between, load_ipop
from lumiscout.datasets.materials import load_gap_benchmark, load_known_cod, load_permittivity
from lumiscout.datasets.measurements import load_measurements, per_host
from lumiscout.learning.validation import group_folds
from lumiscout.physics.chemical_shift import HC_EV_NM, exciton_energy, u_from_centroid_shift

ROOT = Path(__file__).parents[1]
SUBJECT = ["host", "phase", "activator", "kind"]
# By quantity: how far the two passes may differ, and from where on an error is gross. Below 1 is a share.
LIMITS = {
    "emission_nm": (10, 25),
    "second_band_nm": (10, 25),
    "excitation_nm": (15, 40),
    "second_excitation_nm": (15, 40),
    "excitation_edge_nm": (15, 40),
    "fwhm_nm": (0.15, 0.3),
    "t50_k": (30, 100),
    "retention_150c_percent": (8, 20),
    "iqe_percent": (8, 20),
    "decay_ns": (0.25, 0.5),
    "light_yield_ph_mev": (0.2, 0.5),
    "dq_b": (0.05, 0.15),
    "5d1_ev": (0.025, 0.06),
    "ct_ev": (0.03, 0.08),
    "exciton_ev": (0.035, 0.1),
    "u_ev": (0.015, 0.03),
    "density_g_cm3": (0.03, 0.1),
}
LEAST_AUDITED = 5
CLEARLY = 0.75
"""Recall has to have at most this share of the model's error."""
LEAST_RIGHT = 0.8
"""Of findings in words."""
CT_BELOW_NM = 300


def answers(name: str) -> pd.DataFrame:
    """One pass as a long table, with U and the 5d1 band in eV, and the host's own quantities under no ion."""
    wide = pd.read_csv(ROOT / "scripts" / "recall" / f"{name}-pass.csv", dtype=object)
    wide["5d1_ev"] = HC_EV_NM / wide.pop("5d1_nm").astype(float)
    wide["u_ev"] = wide.u_ev.astype(float).fillna(
        u_from_centroid_shift(wide.pop("centroid_shift_ev").astype(float))
    )
    labels = ["round", "host", "phase", "activator"]
    return wide.fillna(dict.fromkeys(labels, "")).melt(labels, var_name="kind", value_name=name).dropna()


def beyond(difference: pd.Series, value: pd.Series, limit: pd.Series) -> pd.Series:
    return difference.abs() > limit.where(limit >= 1, limit * value)


def agreed() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values on which both passes of a round agree, decoys included, and the questions."""
    questions = pd.read_csv(
        ROOT / "scripts" / "recall" / "questions.csv", dtype=object, keep_default_na=False
    )
    rows = answers("first").merge(answers("second")).merge(questions)
    first, second = (pd.to_numeric(rows[name], errors="coerce") for name in ("first", "second"))
    rows["value"] = (first + second) / 2
    rows["finding"] = rows["first"].where(rows.value.isna(), "")
    close = ~beyond(first - second, rows.value, rows.kind.map(lambda kind: LIMITS.get(kind, [0])[0]))
    rows = rows[close & (rows.value.notna() | (rows["first"] == rows.second))].sort_values(
        "round", kind="stable"
    )
    rows["phase"] += np.where(rows.usual == "", "", USUAL)
    rows["asked_for"] = rows.activator
    rows.loc[rows.kind.isin([STRUCTURE, "density_g_cm3"]), "activator"] = ""
    rows = Dataset("recall", rows.assign(written=rows.host).reset_index(drop=True)).read_hosts().frame
    rows = rows.assign(host=rows.groupby("key").written.transform("first"))
    # The same question was put more than once, and so a finding may contradict another.
    findings = rows.groupby(["key", *SUBJECT[1:]]).finding.transform("nunique")
    return rows[findings == 1].drop_duplicates(["key", *SUBJECT[1:]]).reset_index(drop=True), questions


def references() -> pd.DataFrame:
    """One first-hand cited value for each host and quantity. For the host's own, more data sets stand in."""
    cited = load_measurements()
    gaps = cited[cited.quantity == "gap_ev"]
    europium = load_ipop().frame.query("activator == 'Eu3+' and codopant == ''")
    # Beside a d0 or lone-pair ion, the band is that ion's.
    europium = europium[~to_compositions(europium.host).contains(element_mask("Ti V Nb Ta Mo W Bi Pb Te Sb"))]
    optical = load_gap_benchmark().frame
    more = [
        gaps.assign(quantity="exciton_ev", value=exciton_energy(gaps.value)),
        optical.assign(quantity="exciton_ev", value=optical.measured_gap_ev),
        europium.assign(quantity="ct_ev", value=HC_EV_NM / excitation_between(europium, 0, CT_BELOW_NM)),
        load_permittivity().frame.assign(quantity="density_g_cm3", value=lambda frame: frame.density_g_cm3),
    ]
    tables = [
        cited,
        *(
            frame.assign(phase="", note="", citation=frame.index.astype(str)).dropna(subset="value")
            for frame in more
        ),
    ]
    hosts = pd.concat([per_host(table, *table.quantity.unique()) for table in tables])
    hosts = hosts[~hosts.note.str.startswith("uncertain")]
    return hosts.drop_duplicates(["key", "quantity"]).dropna(subset="value")


def model_values(cited: pd.DataFrame, quantity: str) -> np.ndarray:
    """Untuned extra trees on held-out systems; for the host's own quantities, lumiscout's estimate."""
    if quantity in ("ct_ev", "exciton_ev"):
        return lumiscout.levels(cited.host, evidence="none").hosts[quantity].to_numpy()
    if quantity == "density_g_cm3":
        # The shipped network has seen these very values, so its held-out ones stand in.
        held = pd.read_parquet(ROOT / "build" / "held-out" / "bulk.parquet").query("target == @quantity")
        return cited.key.map(held.predicted.groupby(to_compositions(held.host).keys()).mean()).to_numpy()
    X = element_statistics(to_compositions(cited.host))
    y = cited.value.to_numpy()
    result = np.empty(len(cited))
    for train, test in group_folds(cited.system):
        result[test] = ExtraTreesRegressor(random_state=0).fit(X[train], y[train]).predict(X[test])
    return result


def audit_numbers(rows: pd.DataFrame, cited: pd.DataFrame) -> dict[str, object]:
    if len(cited.merge(rows, on="key")) < LEAST_AUDITED:
        return {"audited": len(cited.merge(rows, on="key")), "kept": False}
    both = cited.assign(model=model_values(cited, cited.quantity.iloc[0])).merge(
        rows, on="key", suffixes=("", "_recalled")
    )
    both = both.dropna(subset="model")
    error = (both.value_recalled - both.value).abs()
    model_error = (both.model - both.value).abs()
    gross = beyond(error, both.value, pd.Series(LIMITS[rows.kind.iloc[0]][1], both.index))
    return {
        "audited": len(both),
        "mae": error.mean(),
        "model_mae": model_error.mean(),
        "gross": gross.mean(),
        "relative_error_90": np.quantile(error / both.value_recalled, 0.9, method="higher"),
        "kept": error.mean() <= CLEARLY * model_error.mean(),
    }


def audit_words(rows: pd.DataFrame, cited: pd.DataFrame) -> dict[str, object]:
    """Light or dark against cited reports; a structure type against the space groups of its other members."""
    if rows.kind.iloc[0] == EMITS:
        own = cited[(cited.activator == rows.activator.iloc[0]) & cited.kind.isin([EMITS, *SIGNS_OF_LIGHT])]
        dark = own.finding.eq(DARK).groupby(own.key).all()
        both = rows[rows.key.isin(dark.index)]
        right = both.finding.eq(DARK).to_numpy() == dark[both.key].to_numpy()
    else:
        groups = (
            load_known_cod().frame[["key", "space_group"]].drop_duplicates().merge(rows[["key", "finding"]])
        )
        groups = groups[groups.groupby("finding").key.transform("nunique") > 2]
        right = groups.duplicated(["finding", "space_group"], keep=False).groupby(groups.key).any().to_numpy()
    return {"audited": len(right), "gross": 1 - right.mean(), "kept": right.mean() >= LEAST_RIGHT}


def audit(rows: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    numbers = references()
    words = pd.concat([load_atlas(CITED), load_measurements()])
    lines = []
    decoys = questions[questions.decoy != ""].activator.value_counts()
    for (activator, kind), own in rows.groupby(["activator", "kind"]):
        real = own[own.decoy == ""]
        usual = real[(real.phase == "") | real.phase.str.endswith(USUAL)].drop_duplicates("key")
        quantity = with_quantity(own).quantity.iloc[0]
        scores = (
            audit_numbers(usual, numbers[numbers.quantity == quantity])
            if kind in LIMITS
            else audit_words(usual, words)
        )
        answered = (own.decoy != "").sum() / decoys[own.asked_for.unique()].sum()
        lines.append(
            {"activator": activator, "quantity": kind, "recalled": len(real), "decoys": answered} | scores
        )
    columns = ["recalled", "audited", "mae", "model_mae", "gross", "decoys", "relative_error_90", "kept"]
    return pd.DataFrame(lines)[["activator", "quantity", *columns]]


def markdown(frame: pd.DataFrame) -> str:
    lines = [list(frame.columns), ["---"] * frame.shape[1], *frame.astype(str).to_numpy().tolist()]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def write_page(scores: pd.DataFrame) -> None:
    def number(value: float) -> str:
        return "" if np.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    shown = scores[scores.audited >= LEAST_AUDITED]
    table = pd.DataFrame(
        {
            "quantity": (shown.activator + " `" + shown.quantity + "`").str.strip(),
            "recalled": shown.recalled,
            "audited": shown.audited,
            "MAE": shown.mae.map(number),
            "model's MAE": shown.model_mae.map(number),
            "gross errors": shown.gross.map("{:.1%}".format),
            "decoys answered": shown.decoys.map("{:.1%}".format),
            "in the atlas": np.where(shown.kept, "yes", "no"),
        }
    )
    atlas = load_atlas().assign(activator=lambda rows: rows.activator.replace("", "the host itself"))
    counts = {
        "values": atlas.groupby(["activator", "evidence"]).size(),
        "hosts": atlas.groupby(["activator", "evidence"]).key.nunique(),
        "hosts with a peak": atlas[atlas.kind == "emission_nm"]
        .groupby(["activator", "evidence"])
        .key.nunique(),
    }
    size = pd.DataFrame(counts).fillna(0).astype(int).reset_index().rename(columns={"activator": "of"})
    page = ROOT / "docs" / "accuracy.md"
    text = page.read_text()
    for name, frame in (("audit", table), ("atlas", size)):
        text = re.sub(
            rf"(<!-- {name} -->\n).*?(<!-- end -->)",
            rf"\g<1>{markdown(frame)}\g<2>",
            text,
            count=1,
            flags=re.S,
        )
    page.write_text(text)


def main() -> None:
    rows, questions = agreed()
    scores = audit(rows, questions)
    scores.to_csv(atlas_file("audit"), index=False, float_format="%.4g")
    kept = scores[scores.kept].rename(columns={"quantity": "kind"})[["activator", "kind"]]
    rows = rows[rows.decoy == ""].merge(kept).sort_values(["activator", "host", "phase", "kind"])
    digits = rows.kind.str.endswith(("_ev", "_cm3", "dq_b"))
    numbers = np.where(digits, rows.value.round(2), rows.value.round())
    value = rows.finding.where(rows.finding != "", [f"{number:.12g}" for number in numbers])
    table = rows[SUBJECT[:3]].assign(quantity=rows.kind, value=value, evidence=LABELLED, citation="", note="")
    table.to_csv(atlas_file(LABELLED), index=False)
    write_page(scores)


if __name__ == "__main__":
    main()
