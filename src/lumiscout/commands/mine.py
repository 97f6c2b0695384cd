"""`lumiscout mine`."""

from lumiscout.declarations import common
from lumiscout.declarations.command import Command
from lumiscout.declarations.option import File, Files, Option

OPTIONS = (
    Option(
        "sources",
        Files,
        "Exports or articles",
        "Scopus, Web of Science, RIS, BibTeX, PubMed, JATS, HTML, PDF, text, JSON Lines or recipes.",
        required=True,
        positional=True,
        metavar="FILE_OR_FOLDER...",
        hint="Scopus, Web of Science, RIS, BibTeX, PubMed, JATS, HTML, PDF or text.",
    ),
    Option(
        "known",
        File,
        "Known compounds (optional)",
        "Keep only the hosts in this table of known compounds (step 5).",
        metavar="TABLE",
        hint="A table of formulas. Hosts that it lacks are dropped.",
    ),
    Option(
        "topic_filter",
        bool,
        "Keep papers that speak of neither light nor scintillation",
        "Keep only papers whose title, abstract or keywords speak of light or scintillation.",
        default=True,
    ),
    common.WORKERS,
    common.SCHEDULER,
    common.PLOT,
)

COMMAND = Command(
    "mine",
    "Find measured values in papers, and count the papers on each host and activator.",
    OPTIONS,
    function="lumiscout.datasets.papers:mine",
    view="lumiscout.report.views.mine:mined_view",
    doing="Records read",
    question="What do your papers report of each host and activator?",
    is_job=True,
    counts="records",
)
