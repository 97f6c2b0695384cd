import json

import pandas as pd
import pytest

import lumiscout
from lumiscout.io.files import Upload

TITLE = "A long enough title on a phosphor"


def records(*rows, name="a.jsonl"):
    return Upload(name, "\n".join(map(json.dumps, rows)).encode())


def papers(*sources):
    return lumiscout.mine(sources).counts.eu2_papers.sum()


def test_a_paper_counts_once_by_doi_title_or_text():
    by_title = records({"title": TITLE.upper() + ".", "abstract": "CaS:Eu2+"})
    by_doi = records({"doi": "https://doi.org/10.5555/A", "text": "Eu2+-doped CaS"})
    both = records({"title": TITLE, "doi": "10.5555/a"})
    assert papers(by_title, by_doi) == 2
    assert papers(by_title, by_doi, both) == 1
    assert papers(Upload("a.txt", b"CaS:Eu2+ glows"), Upload("copy.txt", b"CaS:Eu2+  glows\n")) == 1


def test_different_papers_stay_apart():
    assert papers(records(*({"title": TITLE, "doi": f"10.5555/{n}", "text": "CaS:Eu2+"} for n in "ab"))) == 2
    assert papers(records({"id": 1, "text": "CaS:Eu2+"}), records({"id": 1, "text": "Red CaS:Eu2+"})) == 2
    assert papers(records({"id": 1, "text": "CaS:Eu2+"}, {"id": 2, "text": "CaS:Eu2+"})) == 2
    assert papers(Upload("a.txt", b"CaS:Eu2+"), Upload("a.txt", b"Red CaS:Eu2+")) == 2


def test_the_topic_filter_judges_only_titles_abstracts_and_keywords():
    source = records(
        {"title": "Magnetism", "text": "Luminescent CaS:Eu2+"},
        {"abstract": "SrS:Eu2+", "keywords": ["Photoluminescence"]},
        {"text": "BaS:Eu2+"},
    )
    result = lumiscout.mine(source)
    assert (result.counts.host.tolist(), result.papers, result.off_topic) == (["BaS", "SrS"], 3, 1)
    assert len(lumiscout.mine(source, topic_filter=False).counts) == 3


def test_each_step_lists_what_it_dropped():
    source = Upload("a.txt", b"SiAlON:Eu2+, BiPO4:Eu3+, SrAl2O6:Eu2+, CaS:Eu2+ and SrS:Eu2+")
    result = lumiscout.mine(source, known=pd.DataFrame({"formula": ["SrS"]}))
    assert result.cleaning().mentions.tolist() == [1, 1, 0, 1, 1]
    assert result.dropped().host.tolist() == ["", "BiPO4", "SrAl2O6", "CaS"]
    assert result.counts.to_numpy().tolist() == [["SrS", 1, 0]]


def test_mp_known_marks_and_never_drops(public_data):
    counts = lumiscout.mine(Upload("a.txt", b"CaAlSiN3:Eu2+ and SrS:Eu2+")).counts
    assert dict(zip(counts.host, counts.confirmed, strict=True)) == {"CaAlSiN3": False, "SrS": True}


@pytest.fixture
def folder(tmp_path):
    rows = [{"id": n, "abstract": f"Phosphor CaS:Eu{2 + n % 2}+. " + "Words. " * 150} for n in range(3000)]
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.jsonl").write_bytes(records(*rows).data)
    (tmp_path / ".hidden").write_bytes(b"\0" * 99)
    return tmp_path


def test_processes_give_the_same_result_with_progress(folder):
    calls = []
    result = lumiscout.mine(folder, workers=2, progress=lambda *call: calls.append(call))
    assert result.counts.to_numpy().tolist() == [["CaS", 1500, 1500]]
    assert result.skipped.empty
    assert len(calls) > 3 and calls[-1] == (3000, 3000)
    pd.testing.assert_frame_equal(result.mentions, lumiscout.mine(folder, workers=1).mentions)


def test_a_cluster_needs_no_access_to_the_files(folder, monkeypatch):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        monkeypatch.chdir(folder)  # the worker has another working folder, where the path leads nowhere
        result = lumiscout.mine("deep", scheduler=cluster.scheduler_address)
    assert result.counts.to_numpy().tolist() == [["CaS", 1500, 1500]]


def abstracts(*texts):
    return records(
        *({"title": f"Paper {n}", "doi": f"10.5555/{n}", "abstract": t} for n, t in enumerate(texts))
    )


def test_a_value_has_its_paper_and_keeps_a_composition_that_the_count_rounds():
    sentence = "The phosphor emits at 625 nm."
    result = lumiscout.mine(abstracts(f"Ca0.2Sr0.8AlSiN3:Eu2+ was fired at 1700 °C. {sentence}"))
    row = ["10.5555/0", "Ca0.2Sr0.8AlSiN3", "Eu2+", "emission_nm", 625, sentence, "Paper 0", "10.5555/0"]
    assert result.values.to_numpy().tolist() == [[*row, "", ""]]
    assert result.trace()[["host", "as_found"]].to_numpy().tolist() == [["SrAlSiN3", "Ca0.2Sr0.8AlSiN3"]]


def test_every_count_is_the_number_of_its_traced_papers():
    result = lumiscout.mine(
        abstracts(
            "YAG:Ce and K2SiF6:Mn4+ are phosphors, and Y3Al5O12:Ce3+ is yellow.",
            "The luminescence of Y3Al5O12:Ce3+,Tb3+ and of CaS:Eu.",
            "No emission was seen from Eu2+-doped CaZrO3.",
        )
    )
    counts = result.count().set_index("host").stack()
    expected = {("Y3Al5O12", "ce3_papers"): 2, ("Y3Al5O12", "tb3_papers"): 1, ("K2SiF6", "mn4_papers"): 1}
    assert counts[counts > 0].to_dict() == expected
    traced = result.trace()
    assert traced[traced.counted].groupby(["host", "activator"]).size().tolist() == [1, 2, 1]
    assert traced[~traced.counted][["host", "dark"]].to_numpy().tolist() == [["CaS", False], ["CaZrO3", True]]
    assert result.counts.empty and list(result.count("mn")) == ["host", "mn4_papers"]


def test_scintillators_dosimeters_and_afterglow_are_on_topic_and_the_rest_is_listed():
    titles = ["Scintillation properties of SrI2:Eu2+", "A dosimeter of BaSO4:Eu2+", "Afterglow of CaS:Eu2+"]
    others = ["The magnetism of SrS:Eu2+", "The heat capacity of BaS:Eu2+"]
    source = records(*({"title": title} for title in titles + others))
    result = lumiscout.mine(source)
    assert len(result.counts) == 3 and result.off_topic_papers.title.tolist() == others
    capped = lumiscout.mine(source, max_off_topic=1)
    assert (capped.off_topic, len(capped.off_topic_papers)) == (2, 1)


@pytest.mark.parametrize(
    "listing", ["", "--values", "--papers", "--mentions", "--dropped", "--disagreements"]
)
def test_a_corpus_of_which_cleaning_drops_everything(cli, tmp_path, listing):
    paper = tmp_path / "lamp.txt"
    paper.write_text("The phosphor CeMgAl11O19:Tb3+ emits at 543 nm.")
    done = cli("mine", paper, *listing.split(), "--workers", 1, "-o", tmp_path / "report.html")
    assert done.returncode == 0
    assert "step 2 dropped 1 mention" in done.stderr


def test_the_only_mention_is_dropped_with_its_reason():
    result = lumiscout.mine(Upload("a.txt", b"The phosphor CeMgAl11O19:Tb3+ emits at 543 nm."), workers=1)
    assert result.dropped().rule.tolist() == ["the host contains a luminescent centre"]
    assert result.counts.empty and result.trace().empty and result.activators().empty
