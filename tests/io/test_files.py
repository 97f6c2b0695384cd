import errno
from functools import partial

import pytest

import lumiscout
from lumiscout.errors import InputError, UsageError
from lumiscout.io.files import Upload, atomic_path, read_bytes, write_bytes


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, fault, raised):
    target = tmp_path / "out.csv"
    write_bytes(target, b"old")
    with pytest.raises(raised), atomic_path(target) as scratch:
        scratch.write_bytes(b"half")
        raise fault
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_reading_names_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"missing\.csv: No such file"):
        read_bytes(tmp_path / "missing.csv", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_bytes(Upload("big.csv", bytes(2**20 + 1)), 1)


def test_pythons_writers_never_replace_a_users_file(tmp_path):
    sheet = tmp_path / "lab.csv"
    text = "formula,Eu2+ emission\nSrS,620\nCaS,650\nBaS,570\nMgS,590\nSrSe,570\n"
    sheet.write_text(text)
    trained = lumiscout.train(sheet)
    report = lumiscout.show(trained.scores)
    for save in (trained.save, trained.model.save, report.save, partial(trained.save, overwrite=True)):
        with pytest.raises(UsageError, match="exists and is no"):
            save(sheet)
    assert sheet.read_text() == text

    for _ in range(2):
        report.save(tmp_path / "report.html")
        trained.save(tmp_path / "lab.lsm")
    sheet.write_text(text.replace("620", "615"))
    retrained = lumiscout.train(sheet)
    with pytest.raises(UsageError, match="overwrite=True"):
        retrained.save(tmp_path / "lab.lsm")
    retrained.save(tmp_path / "lab.lsm", overwrite=True)
    assert lumiscout.predict("SrS", model=tmp_path / "lab.lsm").eu2_emission_nm[0] == pytest.approx(615)
