from lumiscout.datasets.valence import load_valence, recipe_reports


def test_the_pooled_counts(public_data):
    data = load_valence()
    frame = data.frame.set_index("host")
    assert list(data.frame) == ["host", "key", "system", "eu2_papers", "eu3_papers"]
    assert len(frame) >= 750 and frame.key.is_unique
    assert frame.eu2_papers["SrAl2O4"] > 20 and frame.eu2_papers["Y2O3"] == 0
    # IPOP labels two Eu3+ lines as Eu2+; no tungstate or molybdate holds Eu2+.
    assert frame.eu2_papers[frame.system.str.contains("Mo|W")].sum() == 0
    assert "BiPO4" in data.dropped["the host contains a luminescent centre"].host.tolist()


def test_the_recipes_report_every_activator(public_data):
    reports = recipe_reports()
    assert {"Ce3+", "Eu"} <= set(reports.activator[reports.host == "Y3Al5O12"])
    assert reports.citation.str.startswith("10.").all()


def test_without_the_recipes_nothing_is_reported():
    assert recipe_reports().to_dict("list") == {"host": [], "activator": [], "citation": []}
