"""How often the rules for the number to keep are right, by simulation.

`python tests/retention_levels.py [samples]` prints the tables. Every sample is seeded.
"""

import itertools
import sys

import numpy as np
import pandas as pd

import loadstone as ls
from loadstone._base.draws import Simulation
from loadstone._matrices.compute import check_correlation_options, read_input
from loadstone._simulation.factors import recommend_factors

FLOOR = np.array([0.674, 1.175, 1.645, 2.17])  # 75% of the answers are the lowest of five.


def items(rng, n, k, each, loading, phi, draw=None):
    """Draws k blocks of items with unit variance. Each block loads on one factor."""
    draw = draw or rng.standard_normal
    factors = draw((n, k)) * (1 - phi) ** 0.5 + draw((n, 1)) * phi**0.5
    return loading * np.repeat(factors, each, 1) + (1 - loading**2) ** 0.5 * draw((n, k * each))


def with_gaps(rng, x, share):
    return np.where(rng.random(x.shape) < share, np.nan, x)


# Each takes a generator, and a function that draws the items.
KINDS = {
    "normal": lambda rng, draw: draw(),
    "20% missing": lambda rng, draw: with_gaps(rng, draw(), 0.2),
    "Likert, floor": lambda rng, draw: np.digitize(draw(), FLOOR),
    "Likert, floors and ceilings": lambda rng, draw: np.column_stack(
        [np.digitize(x, FLOOR if j % 2 else -FLOOR[::-1]) for j, x in enumerate(draw().T)]
    ),
    "Likert, floor, 20% missing": lambda rng, draw: with_gaps(rng, np.digitize(draw(), FLOOR), 0.2),
    "binary, 5% ones": lambda rng, draw: (draw() > 1.645).astype(float),
    "lognormal, sd 1": lambda rng, draw: np.exp(draw()),
    "lognormal, sd 2": lambda rng, draw: np.exp(2 * draw()),
    "exponential factors and errors": lambda rng, draw: draw(lambda s: rng.exponential(size=s) - 1),
    "multivariate t5": lambda rng, draw: (x := draw()) / rng.chisquare(5, (len(x), 1)) ** 0.5,
}


def recommended(x, iterations, seed):
    """Returns `retention(x).n_factors`, without the cost of the other rules."""
    method, missing, threads = check_correlation_options("pearson", "pairwise", 1)
    simulation = Simulation(iterations, seed, threads, False)
    return recommend_factors(read_input(x), method, missing, simulation).number


def parallel(model):
    return lambda x, iterations, seed: (
        ls.parallel_analysis(x, model, iterations=iterations, seed=seed, threads=1).n_retained
    )


RULES = {"nest": recommended, "factors": parallel("factors"), "components": parallel("components")}


def numbers(kind, model, samples, rules=tuple(RULES), iterations=200, seed=0):
    """Returns a row of the rules' numbers for each sample. `model` is passed to `items`."""
    rng, rows = np.random.default_rng(seed), []
    for sample in range(samples):
        x = KINDS[kind](rng, lambda draw=None: items(rng, *model, draw))
        rows.append({rule: RULES[rule](x, iterations, sample) for rule in rules})
    return pd.DataFrame(rows)


def level(kind, samples, **options):
    """Returns the share of 300 × 18 samples without factors in which each rule finds some."""
    return (numbers(kind, (300, 3, 6, 0, 0), samples, **options) > 0).mean()


def power(kind, samples, **options):
    """Returns the share of 500 × 18 samples in which each rule finds the three factors."""
    return (numbers(kind, (500, 3, 6, 0.65, 0.3), samples, **options) == 3).mean()


def grid(samples, **options):
    """Returns the share of right answers for each model of normal items."""
    models = itertools.product((300, 1000), (1, 3, 5), (4, 6), (0.4, 0.65), (0, 0.6))
    shares = {
        model: (numbers("normal", model, samples, seed=seed, **options) == model[1]).mean()
        for seed, model in enumerate(models)
        if model[1] > 1 or model[4] == 0  # One factor has no correlations.
    }
    return pd.DataFrame(shares).T.rename_axis(["n", "factors", "items", "loading", "correlation"])


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for measure in (level, power):
        table = pd.DataFrame({kind: measure(kind, count) for kind in KINDS}).T
        print(measure.__doc__, table.to_string(), sep="\n", end="\n\n")
    table = grid(max(count // 8, 1))
    print(table.to_string(), table.mean().round(3).to_string(), sep="\n\n")
