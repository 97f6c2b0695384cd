import numpy as np
from sklearn.metrics import r2_score

from rebuilding.bulk.network import HeadTargets, TrainingSet, fit_network


def test_both_heads_learn_from_rows_with_missing_values():
    random = np.random.default_rng(0)
    X, cations = (
        random.normal(size=(1200, 3)).astype(np.float32),
        random.normal(size=(2400, 1)).astype(np.float32),
    )
    host = np.arange(1200).repeat(2)
    bulk, site = np.column_stack([np.abs(X[:, 0]), 10 + X[:, 1]]), cations * X[host, 2:]
    patchy = np.where(random.random(bulk.shape) < 0.3, np.nan, bulk)
    targets = HeadTargets(patchy, np.ones(bulk.shape)), cations, HeadTargets(site, np.ones(site.shape))
    network = fit_network(
        TrainingSet(X, *targets, np.arange(2400).reshape(-1, 2)), np.arange(1024), epochs=25
    )

    trunk = network.trunk(X)
    of_hosts = network.read_out("host", network.last_layer("host", trunk)).mean(axis=0)
    of_sites = network.read_out("site", network.site_layer(network.site_start(trunk), host, cations)).mean(
        axis=0
    )
    assert r2_score(bulk[1024:], of_hosts[1024:]) > 0.95
    assert r2_score(site[2048:], of_sites[2048:]) > 0.9
