"""The options that several commands share."""

from lumiscout.declarations.option import File, Files, Front, NewFile, Notations, Option

FIGURE_ENDINGS = ("png", "svg", "pdf")

HOSTS = Option(
    "hosts",
    Notations,
    "Host",
    "Formulas such as Sr2Si5N8:Eu2+, or CIF and POSCAR files.",
    positional=True,
    metavar="HOST...",
    web_name="host",
    web_limits=(1, 1000),
)
INPUT = Option(
    "input",
    File,
    "Table of formulas",
    "A table with a formula column: csv, xlsx, json or parquet.",
    flags=("--input", "-i"),
    hint="CSV, xlsx, JSON or Parquet.",
)
COLUMN = Option(
    "column",
    str,
    "Column of formulas",
    "The formula column, if it cannot be told.",
    example="found by itself",
)
ACTIVATOR = Option(
    "activator",
    str,
    "Activator, if none is written",
    "For hosts that name none, such as Eu2+.",
    metavar="ION",
    example="such as Eu2+",
)
EVIDENCE = Option(
    "evidence",
    str,
    "Known values to use",
    "Known values to use: all, the cited ones only, or none.",
    default="all",
    choices=lambda: {
        "all": "Cited and model-labelled",
        "cited": "Cited only",
        "none": "None: the models alone",
    },
)
LITERATURE = Option(
    "literature",
    File,
    "Your literature",
    "The table of mine --values, whose values count as cited.",
    metavar="TABLE",
    hint="The values that you download from Mine. They count as cited.",
)
MODEL = Option(
    "model",
    Files,
    "Your models",
    "A model file from train; may be repeated.",
    web_limits=(1, 20),
    hint="Files that lumiscout train wrote.",
)
WORKERS = Option(
    "workers",
    int,
    "Processes",
    "Processes to use (default: one per core).",
    limits=(1, 100_000),
    fronts=Front.COMMAND_LINE,
)
SCHEDULER = Option(
    "scheduler",
    str,
    "Scheduler",
    "Run on the Dask cluster with this scheduler.",
    metavar="ADDRESS",
    fronts=Front.COMMAND_LINE,
)
DETAILS = Option(
    "details",
    bool,
    "Details",
    "In the terminal, every value and reason, and not the main ones only.",
    fronts=Front.COMMAND_LINE,
    for_output=True,
)
PLOT = Option(
    "plot",
    NewFile,
    "Figure",
    "Write the figure to a .png, .svg or .pdf file.",
    extensions=FIGURE_ENDINGS,
    fronts=Front.COMMAND_LINE,
    for_output=True,
)
SITE = Option(
    "site",
    str,
    "Dopant's site",
    "The element that the first dopant replaces, unless the notation says, as Cr3+@Ga does.",
    metavar="ELEMENT",
    example="such as Ga",
)
