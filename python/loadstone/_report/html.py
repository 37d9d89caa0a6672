"""The HTML report: one file, with its figures inside it, and no script."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

from loadstone._base import needing
from loadstone._report.excerpts import excerpt
from loadstone._report.grid import headings, rows
from loadstone._report.numbers import format_table
from loadstone._report.report import Figure, Report, Table

# A table with more rows or columns than the first pair is truncated to the second pair.
_MAX_SHAPE, _TRUNCATED_SHAPE = (100, 20), (20, 12)
_LEADING_ROWS = 60  # A table of loadings keeps five variables for each of its 12 components.
_DOTS_PER_INCH = 180


def write_html(report: Report, color: Any, path: Path) -> None:
    """Draw the plots, and fill in the template, which escapes all text."""
    with needing("export"):
        from jinja2 import Environment, StrictUndefined

        figures = report.figures(color)

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    page = template.render(
        title=report.title,
        settings=report.settings,
        notes=report.notes,
        figures=[_draw(figure) for figure in figures],
        tables=[_format_for_template(table) for table in report.tables if table.in_html],
        left_out=[table.name for table in report.tables if not table.in_html],
    )
    path.write_text(page, "utf-8")


def _draw(figure: Figure) -> dict[str, Any]:
    """Draw to PNG, whose size, unlike SVG's, does not grow with the number of points."""
    with needing("export"):
        import matplotlib.figure

    canvas = matplotlib.figure.Figure(figure.inches, _DOTS_PER_INCH, layout="constrained")
    figure.draw(ax=canvas.add_subplot())
    canvas.savefig(image := BytesIO(), format="png", dpi=_DOTS_PER_INCH)
    return {"caption": figure.caption, "png": b64encode(image.getvalue()).decode()}


def _format_for_template(table: Table) -> dict[str, Any]:
    frame = table.build()
    limits = zip(frame.shape, _MAX_SHAPE, _TRUNCATED_SHAPE, strict=True)
    height, width = (size if size <= limit else truncated for size, limit, truncated in limits)
    if table.ranked_by and height < len(frame):
        height = _LEADING_ROWS
    shown, cut = excerpt(table, frame, (height, width))
    shown = format_table(shown)
    return {
        "name": table.name,
        "caption": table.caption,
        "cut": cut,
        "n_labels": frame.index.nlevels,
        "is_described": table.of_variables and frame.index.names[-1] == "description",
        "headings": headings(shown),
        "rows": list(rows(shown)),
    }
