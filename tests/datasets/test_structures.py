import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pymatgen.core import Lattice, Structure

from lumiscout.datasets import structures
from lumiscout.datasets.structures import (
    StructureSource,
    content_hash,
    fetch_structures,
    read_archive,
)
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.executor import Executor
from rebuilding.crystals import load_structures


def rock_salt(*elements):
    structure = Structure.from_spacegroup(225, Lattice.cubic(5.7), elements, [[0, 0, 0], [0.5] * 3])
    return structure.to(fmt="cif").encode()


CIFS = {"mp-2": rock_salt("Ca", "S"), "mp-1": rock_salt("Na", "Cl"), "mp-3": b"broken"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Gives the served folder, and a function that fetches from it."""
    monkeypatch.setenv("LUMISCOUT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("rebuilding.crystals.cache_folder", lambda: tmp_path / "cache")
    served = tmp_path / "served"
    served.mkdir()
    for name, data in CIFS.items():
        (served / f"{name}.cif").write_bytes(data)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        origin = StructureSource(
            f"http://127.0.0.1:{http.server_port}/{{id}}.cif", content_hash(CIFS.items())
        )
        yield served, partial(fetch_structures, ids=list(CIFS), source=origin)
        http.shutdown()


def test_fetch_and_load(server, monkeypatch):
    _, fetch = server
    assert dict(read_archive(fetch())) == CIFS
    crystals, sites = load_structures(executor=Executor(1))
    assert crystals["formula"].tolist()[:2] == ["NaCl", "CaS"]
    assert "no CIF" in crystals["error"][2]
    assert sites[["material_id", "ligands"]].to_numpy().tolist() == [["mp-1", "Cl6"], ["mp-2", "S6"]]
    monkeypatch.delattr("rebuilding.crystals._describe")  # from now on, only the cache can answer
    assert load_structures()[1].equals(sites)


def test_a_failed_download_goes_on_where_it_stopped(server):
    served, fetch = server
    (served / "mp-3.cif").unlink()
    with pytest.raises(LumiscoutError, match=r"mp-3.cif \(404\)"):
        fetch()
    assert not structures.archive_path().exists()
    (served / "mp-3.cif").write_bytes(CIFS["mp-3"])
    (served / "mp-2.cif").unlink()
    assert fetch() == fetch()
    assert [path.name for path in structures.archive_path().parent.iterdir()] == [structures.ARCHIVE]


def test_a_corrupt_download_leaves_nothing(server):
    served, fetch = server
    (served / "mp-1.cif").write_bytes(b"something else")
    with pytest.raises(LumiscoutError, match="corrupt"):
        fetch()
    assert not list(structures.archive_path().parent.iterdir())


def test_missing_and_damaged_archives(server):
    with pytest.raises(InputError, match="is missing"):
        load_structures()
    archive = server[1]()
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(InputError, match="no complete tar archive"):
        load_structures()


def test_the_pinned_ids_and_hash_are_those_of_the_real_set(public_data, samples):
    cifs = dict(read_archive(samples / "cif" / structures.ARCHIVE))
    assert structures.material_ids() == sorted(cifs)
    assert content_hash(cifs.items()) == structures.PUBLIC.sha256
