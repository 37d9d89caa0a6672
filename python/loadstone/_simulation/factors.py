"""The recommended number of factors: NEST's, or where that does not apply parallel analysis's."""

from contextlib import suppress
from typing import NamedTuple, Self

from loadstone import _core
from loadstone._base import InputError, Message, Option, call_core
from loadstone._base.draws import Simulation
from loadstone._data import Rows, load_rows
from loadstone._matrices.compute import correlate
from loadstone._matrices.data import MatrixData
from loadstone._simulation.parallel import null_notes, run_parallel_analysis

DRAWS = 1000
"""The default number of draws."""

WIDEST = 700
"""With more variables than this, the rules that fit each number of factors are too slow."""

# NEST ranks a copy of the rows. With more cells than this, it takes their correlations instead.
_MOST_RANKED = 50_000_000


class Recommendation(NamedTuple):
    """A number to keep, with the rule that gave it."""

    number: int
    rule: str
    close: bool
    """Whether another seed could well give another number."""
    notes: tuple[Message, ...] = ()

    @classmethod
    def of_parallel(cls, result: _core.ParallelAnalysis, simulation: Simulation) -> Self:
        """Take the verdict of a parallel analysis."""
        close = result.least_plausible < result.most_plausible
        notes = tuple(null_notes(result, simulation))
        return cls(result.retained, "parallel analysis", close, notes)

    def explain(self, kind: str, option: Option) -> tuple[Message, ...]:
        """Say that the number was chosen for the user. Raise InputError if it is zero."""
        if not self.number:
            raise InputError(
                f"{self.rule} finds no {kind}: the first eigenvalue is no larger than chance "
                "would make it; to fit some all the same, give ",
                option,
            )
        caveat = ", and within simulation error of changing" * self.close
        text = f"Number of {kind}: {self.number}, chosen by {self.rule}{caveat}. Set it with "
        return Message(text, option, ".", code="number_chosen"), *self.notes


def run_nest(
    source: Rows | MatrixData,
    method: _core.CorrelationMethod,
    missing: _core.Missing,
    simulation: Simulation,
) -> Recommendation:
    """Run the next eigenvalue sufficiency test. Raise InputError if it does not apply."""
    if source.n_columns > WIDEST:
        raise InputError(f"with over {WIDEST} variables it is slow")
    labels, notes = source.columns, list[Message]()
    if isinstance(source, MatrixData):
        source = correlate(source, method, missing, 1)
    elif source.n_rows * source.n_columns > _MOST_RANKED:
        source = correlate(source, method, missing, 1)
        text = "The data is too large to rank, so NEST took its correlations, as if of normal data."
        notes.append(Message(text, code="doubtful_null"))
    with simulation.running("NEST") as draws:
        options = _core.NestOptions(draws=draws, missing=missing)
        if isinstance(source, Rows):
            result = call_core(_core.nest, load_rows(source, "NEST"), options, labels=labels)
        else:
            arguments = source.values, source.design(), options
            result = call_core(_core.nest_of_matrix, *arguments, labels=labels)
    return Recommendation(result.factors, "NEST", result.close, tuple(notes))


def recommend_factors(
    source: Rows | MatrixData,
    method: _core.CorrelationMethod,
    missing: _core.Missing,
    simulation: Simulation,
) -> Recommendation:
    """Find the recommended number of factors, without running any other rule."""
    if isinstance(source, MatrixData) and not source.n_obs:
        raise InputError("give n_factors, or the matrix's n_obs so that it can be chosen")
    with suppress(InputError):  # If the data itself is at fault, parallel analysis says so.
        return run_nest(source, method, missing, simulation)
    model = _core.RetentionModel.factors
    options = _core.ParallelOptions(model=model, correlation=method, missing=missing)
    return Recommendation.of_parallel(
        run_parallel_analysis(source, options, simulation), simulation
    )
