"""Write the stored files of this folder. Run it with the release that they are to stand for, and no data:

    git worktree add ../release ddfef9c
    PYTHONPATH=../release/src LUMISCOUT_DATA=/nowhere python tests/stored/release/write.py

Every value in the tables is made up, by the rules below. The model files all carry the same network, so
one archive holds them in little more than the size of one.
"""

import os
import tarfile
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import lumiscout

FOLDER = Path(__file__).resolve().parent
CATIONS = ("Ca", "Sr", "Ba")
PATTERNS = (
    "{}2SiO4",
    "{}Al2O4",
    "{}S",
    "{}2Si5N8",
    "{}2P2O7",
    "{}FCl",
    "{}Ga2S4",
    "{}B4O7",
    "{}2MgSi2O7",
    "K{}PO4",
)
ASKED = ["SrS", "Ba2SiO4", "Ca2PO4Cl", "Sr0.5Ba0.5Al2O4", "Y2.9Lu0.1Al5O12", "CsBa2I5"]
MODELS = {
    "corrected.lsm": ("lab.csv", {}),
    "anew-peak.lsm": ("hosts.csv", {"target": "eu2_emission_nm", "method": "anew"}),
    "anew-valence.lsm": ("counts.csv", {"method": "anew"}),
    "anew-own-column.lsm": ("hosts.csv", {"target": "hardness"}),
    "published-peak.lsm": ("hosts.csv", {"target": "eu2_emission_nm", "method": "published"}),
    "published-valence.lsm": ("counts.csv", {"method": "published"}),
    "published-5d1.lsm": ("hosts.csv", {"target": "ce3_5d1_ev", "method": "published"}),
}
LAB = """Sample,Formula,Eu (mol%),Atmosphere,Fired at (°C),Emission (nm),Notes
A1,Ba2SiO4,1,5% H2/N2,1300,511,
A2,Ba2SiO4,5,5% H2/N2,1300,519,
A3,BaSrSiO4,2,5% H2/N2,1300,531,
A4,Sr2SiO4,1,air,1350,Eu3+ only,
B1,Sr2MgSi2O7,1,5% H2/N2,1300,476,
B2,Ca2ZnSi2O7,1,5% H2/N2,1200,,impure
C1,BaZrSi2O7,1,5% H2/N2,1400,dark,
"""


def write_tables() -> None:
    random = np.random.default_rng(0)
    rows = []
    for (kind, pattern), (size, cation) in product(enumerate(PATTERNS), enumerate(CATIONS)):
        peak = 440 + 47 * (kind % 5) - 12 * size + random.integers(-6, 7)
        row = {
            "formula": pattern.format(cation),
            "eu2_emission_nm": peak,
            "ce3_5d1_ev": round(1750 / peak, 2),
        }
        rows.append(row | {"hardness": 9 + kind - size, "eu2_papers": kind % 3, "eu3_papers": 2 - kind % 3})
    table = pd.DataFrame(rows)
    table.drop(columns=["eu2_papers", "eu3_papers"]).to_csv("hosts.csv", index=False)
    table[["formula", "eu2_papers", "eu3_papers"]].to_csv("counts.csv", index=False)
    Path("lab.csv").write_text(LAB, "utf-8")
    Path("candidates.csv").write_text("\n".join(["formula", *table.formula[:12], "Sr2Si04", "PbS", ""]))


def write_models() -> None:
    values = []
    for name, (table, options) in MODELS.items():
        training = lumiscout.train(table, workers=1, **options)
        training.save(name)
        quantity = training.model.targets[0].name
        predicted = lumiscout.predict(ASKED, model=name, evidence="none")
        own = predicted[[quantity, f"{quantity}_low", f"{quantity}_high"]].set_axis(
            ["value", "low", "high"], axis=1
        )
        values.append(own.assign(file=name, quantity=quantity, host=ASKED))
    columns = ["file", "quantity", "host", "value", "low", "high"]
    pd.concat(values)[columns].to_csv(FOLDER / "model-values.csv", index=False, float_format="%.7g")
    with tarfile.open(FOLDER / "models.tar.xz", "w:xz") as archive:
        for name in MODELS:
            member = tarfile.TarInfo(name)
            member.size = Path(name).stat().st_size
            with open(name, "rb") as stream:
                archive.addfile(member, stream)


def write_run() -> None:
    lumiscout.screen(input="candidates.csv", colour="red", max_fwhm=110, checkpoint="run.json", workers=1)
    (FOLDER / "run.json").write_bytes(Path("run.json").read_bytes())
    lumiscout.screen(show="run.json").all_rows.to_csv(FOLDER / "run-shown.csv", index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_tables()
        write_models()
        write_run()
