import csv
import io

import numpy as np
import pandas as pd

from lumiscout.io.output import csv_blocks


def test_a_long_csv_reads_back_exactly():
    numbers = np.random.default_rng(0).normal(size=9000) * np.logspace(-30, 30, 9000)
    numbers[::7] = np.nan
    frame = pd.DataFrame({"x": numbers, "n": range(9000), "flag": numbers > 0})
    rows = list(csv.reader(io.StringIO("".join(csv_blocks(frame)))))
    assert rows[0] == ["x", "n", "flag"]
    np.testing.assert_array_equal([float(row[0] or "nan") for row in rows[1:]], numbers)
    assert [row[1:] for row in rows[1:]] == [[str(n), str(x > 0)] for n, x in enumerate(numbers)]
