"""Band edges from real pw.x runs: PBE gaps beside the Materials Project's, and BaHfO3 aligned on BaZrO3.

Needs pw.x and pp.x on PATH, SSSP, and `lumiscout data fetch mp-gaps`. It takes three CPU minutes; runs
are kept in the user's cache, so a second call takes seconds. The diagram goes to the same folder.
"""

import sys
from pathlib import Path

import pandas as pd
from pymatgen.core import Lattice, Structure

import lumiscout
from lumiscout.abinitio.settings import Machine
from lumiscout.abinitio.sources import read_run
from lumiscout.datasets.registry import cache_folder, data_path
from lumiscout.report.figures.stacked_diagram import stacked_diagram
from lumiscout.report.figures.style import save_figure

FOLDER = cache_folder() / "benchmark-dft"
ROCK_SALT = 225, [[0, 0, 0], [0.5, 0.5, 0.5]]
FLUORITE = 225, [[0, 0, 0], [0.25, 0.25, 0.25]]
PEROVSKITE = 221, [[0, 0, 0], [0.5, 0.5, 0.5], [0.5, 0.5, 0]]
# The cubic lattice constants, in Å, are those of the Materials Project's entries.
HOSTS = {
    "mp-2741": (FLUORITE, "Ca F", 5.516),
    "mp-1029": (FLUORITE, "Ba F", 6.226),
    "mp-1672": (ROCK_SALT, "Ca S", 5.705),
    "mp-1087": (ROCK_SALT, "Sr S", 6.048),
    "mp-23268": (ROCK_SALT, "Na I", 6.437),
    "mp-3834": (PEROVSKITE, "Ba Zr O", 4.212),
    "mp-998552": (PEROVSKITE, "Ba Hf O", 4.170),
}


def perovskites(outputs: list[Path]) -> None:
    table = lumiscout.dft(outputs, reference="BaZrO3")
    diagram = lumiscout.levels(input=table).hosts
    depths = [run.vbm - run.levels["O"]["O 2s band"] for run in map(read_run, outputs)]
    print(f"\n{table['edges_from'][0]}.\n")
    print("| host | VBM, eV | VBM from O 2s | CBM as computed | CBM in the diagram |\n|---|---|---|---|---|")
    for row, depth, cbm in zip(table.itertuples(), depths, diagram["cbm_ev"], strict=True):
        second = table["vbm_ev"][0] + depth - depths[0]
        print(f"| {row.host} | {row.vbm_ev:.2f} | {second:.2f} | {row.computed_cbm_ev:.2f} | {cbm:.2f} |")
    save_figure(stacked_diagram(diagram), FOLDER / "perovskites.png")
    print(f"Wrote {FOLDER / 'perovskites.png'}", file=sys.stderr)


def main() -> None:
    structures = [
        Structure.from_spacegroup(group, Lattice.cubic(a), elements.split(), positions)
        for (group, positions), elements, a in HOSTS.values()
    ]
    published = pd.read_csv(data_path("mp-gaps")).set_index("task_id")["band_gap"]
    table = lumiscout.dft(structures, machine=Machine(FOLDER))
    if failed := [error for error in table["error"] if error]:
        raise SystemExit("\n".join(failed))
    print("| host | entry | PBE gap here, eV | Materials Project, eV | difference |\n|---|---|---|---|---|")
    for entry, row in zip(HOSTS, table.itertuples(), strict=True):
        other = published[entry]
        print(f"| {row.host} | {entry} | {row.gap_ev:.2f} | {other:.2f} | {row.gap_ev - other:+.2f} |")
    perovskites(list(map(Path, table["run"][-2:])))


if __name__ == "__main__":
    main()
