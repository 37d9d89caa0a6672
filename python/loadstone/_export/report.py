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

# A table is shown whole up to this many rows. Of a longer one, the first few are enough.
_WHOLE, _FIRST_ROWS, _MOST_COLUMNS = 100, 20, 12
_DOTS_PER_INCH = 180


def write_report(contents: Contents, path: Path) -> None:
    """Draw the plots, and fill in the template, which escapes all text."""
    with needing("export"):
        from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    page = template.render(
        title=contents.title,
        settings=contents.settings,
        notes=contents.notes,
        figures=[_figure(plot) for plot in contents.plots],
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
    most = _WHOLE if len(frame) <= _WHOLE else _FIRST_ROWS, _MOST_COLUMNS
    shown = formatted(frame.iloc[: most[0], : most[1]])
    return {
        "name": table.name,
        "meaning": table.meaning,
        "cut": what_is_shown(frame, most),
        "n_labels": frame.index.nlevels,
        "headings": headings(shown),
        "rows": list(rows(shown)),
    }
