import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from lumiscout.prediction.evidence import nearby


def weights(host, known):
    distance, rows = cdist([host], known)[0], np.arange(len(known))
    pairs = nearby.Pairs(1, np.zeros(len(known), int), 1 - distance, rows, distance, cdist(known, known))
    return pairs.weights(np.ones(len(known), bool))


@given(st.lists(st.integers(0, 80), min_size=2, max_size=8, unique=True), st.floats(0.01, 0.99))
def test_along_a_line_the_mean_is_numpys_interpolation(places, share):
    known = np.sort(places) / 100
    x, values = known[0] + share * np.ptp(known), np.sin(20 * known)
    shares, _, surrounded = weights([x], known[:, None])
    assert shares @ values == pytest.approx(np.interp(x, known, values), abs=1e-4)
    assert surrounded[0] == pytest.approx(1, abs=1e-2) or np.isclose(known, x).any()


def test_beyond_the_last_compound_only_that_one_counts():
    shares, _, surrounded = weights([0.5], np.array([[0.0], [0.2], [0.4]]))
    assert shares == pytest.approx([0, 0, 1], abs=1e-6) and surrounded == pytest.approx([0], abs=1e-3)


def test_batches_change_nothing(monkeypatch):
    known = np.random.default_rng(0).random((30, 2)) / 2
    whole = weights([0.2, 0.3], known)
    monkeypatch.setattr(nearby, "_TRIANGLES_AT_A_TIME", 7)
    assert np.concatenate(weights([0.2, 0.3], known)) == pytest.approx(np.concatenate(whole))
