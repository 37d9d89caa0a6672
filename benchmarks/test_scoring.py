"""The latency of `transform`, beside scikit-learn's."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import loadstone as ls
from measure import rest
from problems import spiked

# What loadstone is given, and the nearest thing that scikit-learn takes.
FORMS = {
    "1-D row": lambda x, frame: (x[0], x[:1]),
    "Series": lambda x, frame: (frame.iloc[0], frame.iloc[:1]),
    "one-row DataFrame": lambda x, frame: (frame.iloc[:1],) * 2,
    **{f"{n:,} rows": lambda x, frame, n=n: (x[:n],) * 2 for n in (1, 10, 100, 10_000, 1_000_000)},
}


def latencies(call, argument):
    """The median and the 99th percentile, in milliseconds."""
    rest()
    times, end = [], time.perf_counter() + 1
    while len(times) < 20 or time.perf_counter() < end:
        start = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - start)
    return 1e3 * np.percentile(times, [50, 99])


@pytest.fixture(scope="module")
def x():
    return spiked(1_000_000, 100)


@pytest.mark.benchmark(min_rounds=1, max_time=0.01)
@pytest.mark.parametrize("kind", ["pca", "fa"])
@pytest.mark.parametrize("form", FORMS)
def test_transform(form, kind, x, benchmark, report):
    frame = pd.DataFrame(x[:5000]).add_prefix("v")
    ours, theirs = FORMS[form](x, frame)
    model = ls.pca(frame, 10, scale=False) if kind == "pca" else ls.fa(frame, 10)
    peer = PCA(10).fit(frame if isinstance(theirs, pd.DataFrame) else x[:5000])
    benchmark(model.transform, ours)
    (ms, p99), (peer_ms, peer_p99) = (
        latencies(model.transform, ours),
        latencies(peer.transform, theirs),
    )
    target = 20 if form in ("1-D row", "1 rows") else 1
    report(
        case=f"{kind}, {form}",
        ms=ms,
        p99=p99,
        peer="scikit-learn",
        peer_ms=peer_ms,
        peer_p99=peer_p99,
        ratio=round(peer_ms / ms, 1),
        target=target,
        missed="speed" * bool(peer_ms / ms < target),
    )
