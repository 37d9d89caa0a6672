"""Runs the core's parallel analysis, and says where it departed from what was asked."""

from collections.abc import Iterator

from loadstone import _core
from loadstone._base import InputError, Message, call_core
from loadstone._base.draws import Simulation
from loadstone._data import Rows, load_rows
from loadstone._matrices.compute import PEARSON
from loadstone._matrices.data import MatrixData


def run_parallel_analysis(
    source: Rows | MatrixData, options: _core.ParallelOptions, simulation: Simulation
) -> _core.ParallelAnalysis:
    """Analyse rows or a matrix. A matrix keeps its own correlation method."""
    labels = source.columns
    with simulation.running("Parallel analysis") as draws:
        options = options._replace(draws=draws)
        if isinstance(source, Rows):
            # These nulls copy the data's values, so out-of-core data must be in memory.
            if source.slabs and (
                options.permute
                or options.correlation is not PEARSON
                or (
                    options.missing is not _core.Missing.listwise
                    and source.has_missing(draws.threads)
                )
            ):
                source = load_rows(source, "this parallel analysis")
            return call_core(_core.parallel_analysis, source, options, labels=labels)
        if options.permute:
            raise InputError("a permutation null needs rows of data, and this is a matrix")
        arguments = source.values, source.design(), options._replace(correlation=PEARSON)
        return call_core(_core.parallel_analysis_of_matrix, *arguments, labels=labels)


def null_notes(result: _core.ParallelAnalysis, simulation: Simulation) -> Iterator[Message]:
    """Say what the size of the data changed."""
    permutation = 'parallel_analysis(null="permutation")'
    if result.null_is_doubtful:
        text = "The columns have heavy tails, but are too large to shuffle by default, so parallel "
        text += "analysis drew normal numbers and may keep too many. To shuffle them, use "
        yield Message(text, permutation, " in Python.", code="doubtful_null")
    if result.draws < simulation.iterations:
        text = f"Parallel analysis made {result.draws:,} draws, because "
        if result.flipped:
            text += "flipping the signs of this much data is slow."
        else:
            text += f"shuffling this much data is slow. {permutation} makes them all."
        yield Message(text, code="fewer_draws")
    if result.filled_means:
        text = "Parallel analysis put the column's mean in each missing cell, of the data and of "
        text += "the draws, because pairwise deletion is slow for wide data."
        yield Message(text, code="filled_means")
