"""The HTML report: one file, with its figures inside it, and no script."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

from loadstone._export.grid import headings, rows
from loadstone._export.parts import Contents, Plot, Table
from loadstone._extras import needing
from loadstone._summary import formatted, what_is_shown

# Rows and columns: a table is shown whole up to the first, and is otherwise cut to the second.
_WHOLE, _CUT = (100, 20), (20, 12)
_DOTS_PER_INCH = 180


def write_report(contents: Contents, path: Path) -> None:
    """Draw the plots, and fill in the template, which escapes all text."""
    with needing("export"):
        from jinja2 import Environment, StrictUndefined

        plots = contents.plots()

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    page = template.render(
        title=contents.title,
        settings=contents.settings,
        notes=contents.notes,
        figures=[_figure(plot) for plot in plots],
        tables=[_table(table) for table in contents.tables if table.in_report],
        left_out=[table.name for table in contents.tables if not table.in_report],
    )
    path.write_text(page, "utf-8")


def _figure(plot: Plot) -> dict[str, Any]:
    """Draw to PNG, whose size, unlike SVG's, does not grow with the number of points."""
    with needing("export"):
        from matplotlib.figure import Figure

    figure, image = Figure(plot.inches, _DOTS_PER_INCH, layout="constrained"), BytesIO()
    plot.draw(ax=figure.add_subplot())
    figure.savefig(image, format="png", dpi=_DOTS_PER_INCH)
    return {"caption": plot.caption, "png": b64encode(image.getvalue()).decode()}


def _table(table: Table) -> dict[str, Any]:
    frame = table.build()
    height, width = (
        size if size <= whole else cut
        for size, whole, cut in zip(frame.shape, _WHOLE, _CUT, strict=True)
    )
    part = frame.iloc[:height, :width]
    # In a list of statistics, such as a count and a p-value, each needs its own format.
    is_mixed = part.dtypes.tolist() == [object]
    shown = formatted(part.T.infer_objects()).T if is_mixed else formatted(part)
    return {
        "name": table.name,
        "meaning": table.meaning,
        "cut": what_is_shown(frame, (height, width)),
        "n_labels": frame.index.nlevels,
        "headings": headings(shown),
        "rows": list(rows(shown)),
    }
