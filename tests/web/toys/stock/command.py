from dataclasses import replace

from lumiscout.declarations import common
from lumiscout.declarations.command import Command
from lumiscout.declarations.option import Files, Option

MASS = Option("mass", float, "Mass in the jar", "Of each phosphor.", unit="g", limits=(0, 100), default=1.0)
COMMAND = Command(
    "stock",
    "How large a jar each phosphor needs.",
    options=(
        replace(common.HOSTS, name="phosphors", required=True),
        MASS,
        Option("packed", bool, "Pressed hard", "Leave no air between the grains."),
        Option("labels", Files, "Labels", "Files to go with the jars."),
        common.EVIDENCE,
        common.PLOT,
    ),
    function="stock.stock:stock",
    view="stock.view:stock_view",
    question="Which jar do you need?",
)
