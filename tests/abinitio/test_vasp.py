import gzip

import pytest
from pymatgen.io.vasp import Vasprun

import lumiscout
from lumiscout.abinitio.vasp import read_core_levels


@pytest.fixture
def silicon(samples, tmp_path):
    """Writes a copy of the silicon run, with replacements in either file."""

    def write(name, vasprun=("", ""), outcar=("", "")):
        folder = tmp_path / name
        folder.mkdir()
        text = gzip.decompress((samples / "vasp" / "vasprun.silicon.xml.gz").read_bytes()).decode()
        (folder / "vasprun.xml").write_text(text.replace(*vasprun))
        if outcar:
            (folder / "OUTCAR").write_text((samples / "vasp" / "OUTCAR.silicon").read_text().replace(*outcar))
        return folder

    return write


@pytest.mark.parametrize("name", ["vasprun.silicon.xml.gz", "OUTCAR.silicon"])
def test_edges_agree_with_pymatgen(samples, name):
    (row,) = lumiscout.dft(samples / "vasp" / name).itertuples()
    run = Vasprun(samples / "vasp" / "vasprun.silicon.xml.gz", parse_potcar_file=False)
    assert (row.gap_ev, row.run_cbm_ev, row.run_vbm_ev) == pytest.approx(run.eigenvalue_band_properties[:3])
    assert (row.host, row.functional, row.run_level_ev, row.error) == ("Si", "PBE", -83.624, "")


def test_a_run_that_used_all_its_steps_is_refused(samples):
    (row,) = lumiscout.dft(samples / "vasp" / "vasprun.hse06.xml.gz").itertuples()
    assert "not converged" in row.error
    assert "CeO2, HSEsol(α=0.25, ω=0.2/Å), gap so far 3.533 eV" in row.error


def test_core_levels(samples):
    levels, symbols, _ = read_core_levels(samples / "vasp" / "OUTCAR.icorelevel")
    assert symbols == ["Ga"] * 4 + ["As"] * 4
    assert levels["As"]["As 1s level"] == pytest.approx(-11708.5369)
    assert "needs the vasprun.xml" in lumiscout.dft(samples / "vasp" / "OUTCAR.icorelevel")["error"][0]


def test_a_deeper_core_level_raises_the_valence_band(silicon, tmp_path):
    reference = silicon("a"), -5
    silicon("b", outcar=("-83.6240", "-84.1240"))
    assert lumiscout.dft(tmp_path, *reference)["vbm_ev"].tolist() == [-5, -4.5]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vasprun": ("Si 05Jan2001", "Si_GW 04May2012")}, "its pseudopotential for Si"),
        ({"vasprun": ('name="GGA">--', 'name="GGA">PS')}, "its functional is PBEsol"),
        ({"vasprun": ("</modeling>", "")}, "unfinished"),
        ({"outcar": None}, "shares no level"),
        ({"outcar": ("0.9892", "1.1000")}, "shares no level"),
        ({"outcar": ("TOTEN  =       -", "TOTEN  =      -1")}, "from another run"),
    ],
)
def test_refusals(silicon, change, cause):
    folders = silicon("a"), silicon("b", **change)
    _, row = lumiscout.dft(folders, folders[0], -5).itertuples()
    assert row.error
    assert cause in row.error + row.warnings
