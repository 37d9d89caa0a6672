"""Runs a command, and turns whatever goes wrong into one line and an exit status."""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from loadstone._base.errors import FitWarning, InputError
from loadstone._base.messages import spell
from loadstone._cli.arguments import UsageError, parse
from loadstone._cli.data import read_data
from loadstone._cli.flags import as_flag
from loadstone._report.export import SUFFIXES
from loadstone._report.summary import as_text


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `loadstone`, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show χ².
    try:
        _run(options := parse(arguments))
    except UsageError as error:
        return _fail(str(error), 2)
    except InputError as error:
        return _fail(spell(error.args[0], partial(as_flag, options=options)))
    except ImportError as error:
        return _fail(str(error))
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the same error then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail("the output was closed before it was all written", 141)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("there is not enough memory; try fewer --columns, or a smaller -k")
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except Exception as error:
        return _fail(f"unexpected {type(error).__name__}: {error}")
    return 0


def _run(options: Namespace) -> None:
    flag = partial(as_flag, options=options)
    files = options.file, options.samples, options.keep, options.remove, options.extract
    inputs = [file for file in files if file]
    for out in options.out:
        _check_out(out, inputs)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", DeprecationWarning)  # These are meant for programmers.
        warnings.simplefilter("always", FitWarning)
        data = read_data(options)
        layout_notes = [spell(note, flag) for note in data.layout_notes]
        result, reports, choices = options.run(data, options)
        notes = [spell(note, flag) for note in (*data.notes, *choices)]
        summaries = [as_text(report, flag) for report in reports]
        text = "\n\n".join(filter(None, ["\n".join(notes), *summaries]))
        try:
            print(text, flush=True)
        finally:  # The export is written even if a pager was closed early.
            settings, paths = [f"Data: {options.file.name}", *layout_notes, *notes], list[Path]()
            for out in dict.fromkeys(options.out):
                keep = [*inputs, *paths]
                paths += result.export(
                    out,
                    color=data.group,
                    notes=settings,
                    keep=keep,
                    individuals=options.individuals,
                )
    if options.out:
        print("\nWrote", *paths, sep="\n  " if len(paths) > 1 else " ", flush=True)
    for note in layout_notes:
        _print_message("note", note)
    printed = {note for report in reports for note in report.notes}
    # The first argument of a FitWarning is a `Message`, whose options can be spelt as flags.
    raised = (entry.message for entry in caught)
    texts = (w.args[0] if isinstance(w, FitWarning) else str(w) for w in raised)
    for warning in dict.fromkeys(texts):
        if warning not in printed:
            _print_message("warning", spell(warning, flag))


def _check_out(out: Path, inputs: list[Path]) -> None:
    """Refuse now what the export would refuse after a long analysis."""
    if out.suffix.lower() not in (*SUFFIXES, ".eigenvec"):
        raise InputError(f"--out {out}: the suffix must be one of {', '.join(SUFFIXES)}")
    if not out.parent.is_dir():
        raise InputError(f"--out {out}: there is no folder {out.parent}")
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise InputError(f"--out {out}: a file cannot be written there")
    if out.exists() and any(file.exists() and out.samefile(file) for file in inputs):
        raise InputError(f"--out {out} would overwrite the input; choose another name")


def _print_message(kind: str, message: str) -> None:
    print(f"loadstone: {kind}: {' '.join(message.splitlines())}", file=sys.stderr)


def _fail(message: str, status: int = 1) -> int:
    _print_message("error", message)
    return status
