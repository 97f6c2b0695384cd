"""The scintillator verdict from formulas alone, against the findings of Pilania et al.

Needs the public data. "Held out" means that the host's chemical system was left out of both the band-edge
calibration and the models of light (ten folds). Writes the paper's two figures to the temporary folder.
"""

import tempfile
from itertools import product
from pathlib import Path

import pandas as pd

import lumiscout
from lumiscout.activators.cerium import CERIUM
from lumiscout.datasets.materials import load_mp_known
from lumiscout.io.executor import Executor
from lumiscout.report.figures.stacked_diagram import stacked_diagram
from lumiscout.report.figures.style import save_figure
from rebuilding.edges.evidence import load_edge_evidence
from rebuilding.edges.scoring import held_out_edges

KNOWN_ELPASOLITES = [
    *("Cs2NaCeCl6", "Cs2NaGdCl6", "Cs2LiGdCl6", "Cs2LiLaCl6", "Cs2LiYCl6", "Cs2NaYCl6", "Rb2LiYCl6"),
    *("Rb2LiCeCl6", "Cs2NaLaCl6", "Cs2NaLaBr6", "Rb2LiGdCl6", "Cs2LiCeBr6", "Cs2NaCeBr6", "Rb2LiGdBr6"),
    *("Rb2LiCeBr6", "Cs2NaGdBr6", "Cs2LiYBr6", "Rb2LiYBr6", "Cs2NaYBr6", "Cs2LiGdBr6"),
]
HALIDES = {"F": "Fluorides", "Cl": "Chlorides", "Br": "Bromides", "I": "Iodides"}
ELPASOLITES = {
    x: [
        f"{ab}{third}{x}6"
        for ab, third in product(
            ("Cs2Li", "Cs2Na", "Cs2K", "Rb2Li", "Rb2Na", "K2Li"),
            ("Sc", "Y", "La", "Ce", "Nd", "Eu", "Gd", "Er"),
        )
    ]
    for x in HALIDES
}
PEROVSKITES = [
    f"{a}{b}O3" for b in ("Zr", "Zr0.5Hf0.5", "Hf") for a in ("Ca", "Ca0.5Sr0.5", "Sr", "Sr0.5Ba0.5", "Ba")
]
NAMED = ["CaZrO3", "SrZrO3", "BaZrO3", "CaHfO3", "SrHfO3", "BaHfO3", "Y2O3", "Lu2O3", "LaAlO3", "Gd3Ga5O12"]
D0 = {"Ti": "titanates", "V": "vanadates", "Nb": "niobates", "Mo": "molybdates", "W": "tungstates"}
CE = "ce3_5d_below_cbm_ev"


def print_table(title: str, header: list[str], rows: list[list]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")


def predicted(hosts: list[str]) -> pd.DataFrame:
    return lumiscout.predict(hosts, evidence="none")


def shares(verdicts: pd.Series) -> list[str]:
    return [str(len(verdicts)), *(f"{(verdicts == name).mean():.1%}" for name in CERIUM.verdicts)]


def known_compounds() -> None:
    hosts = load_mp_known().frame.query("closed_shell and imbalance < 1e-6").drop_duplicates("key")
    known = predicted(hosts.host.tolist()).assign(system=hosts.system.to_numpy())
    rows = [["all", *shares(known.ce3_verdict), f"{(known[CE] < 0).mean():.1%}"]]
    for element, name in D0.items():
        family = known[(known.anion_family == "oxide") & known.system.str.contains(rf"\b{element}\b")]
        rows.append([name, *shares(family.ce3_verdict), f"{(family[CE] < 0).mean():.1%}"])
    print_table(
        "Known closed-shell compounds, shipped model", ["", "hosts", *CERIUM.verdicts, "5d in the band"], rows
    )


def figures() -> None:
    folder = Path(tempfile.gettempdir())
    save_figure(stacked_diagram(predicted(PEROVSKITES)), folder / "perovskites.png")
    hosts = [host for series in ELPASOLITES.values() for host in series]
    groups = [HALIDES[x] for x, series in ELPASOLITES.items() for _ in series]
    save_figure(stacked_diagram(predicted(hosts), groups=groups), folder / "elpasolites.png")
    print(f"\nFigures: perovskites.png and elpasolites.png in {folder}")


def main() -> None:
    sets = {
        "twenty known elpasolites": KNOWN_ELPASOLITES,
        **{f"elpasolite {name.lower()}": ELPASOLITES[x] for x, name in HALIDES.items()},
    }
    hosts = sorted({*NAMED, *(host for members in sets.values() for host in members)})
    held = held_out_edges(load_edge_evidence(), Executor(), hosts)[0].tail(len(hosts))
    results = {"held out": held.set_axis(hosts), "shipped": predicted(hosts).set_axis(hosts)}
    print_table(
        "Ce3+ verdicts",
        ["hosts", "model", "count", *CERIUM.verdicts],
        [
            [name, kind, *shares(result.ce3_verdict[members])]
            for (name, members), (kind, result) in product(sets.items(), results.items())
        ],
    )
    print_table(
        "Perovskites and dark oxides: 5d below the conduction band (eV)",
        ["host", *results],
        [[host, *(f"{r[CE][host]:+.2f} {r.ce3_verdict[host]}" for r in results.values())] for host in NAMED],
    )
    known_compounds()
    figures()


if __name__ == "__main__":
    main()
