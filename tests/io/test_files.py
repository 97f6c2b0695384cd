import errno

import pytest

from lumiscout.errors import InputError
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
