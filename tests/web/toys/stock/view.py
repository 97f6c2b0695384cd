from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.view import Section, View, picture_section
from lumiscout.report.figures.style import new_figure


def stock_view(result):
    def draw():
        figure, axes = new_figure(4, 3)
        axes.bar(result.table.host, result.table.volume_cm3)
        return figure

    table = ResultTable(result.table, ["host", "volume_cm3", "error"], name="jars")
    blocks = [Section([table]), picture_section([Picture("jars", "The volume of each jar", draw)])]
    return View("Jars to order", blocks, remarks=result.remarks)
