"""The PCA estimator's `partial_fit`, against scikit-learn's IncrementalPCA."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import IncrementalPCA

from loadstone.sklearn import PCA
from measure import best_time
from problems import spiked

pytestmark = pytest.mark.benchmark(min_rounds=3, max_time=0.5)


def variances_of(estimator, chunks):
    for chunk in chunks:
        estimator.partial_fit(chunk)
    return estimator.explained_variance_


@pytest.mark.parametrize(("n", "p", "size"), [(200_000, 200, 10_000), (20_000, 200, 20)])
def test_partial_fit(n, p, size, compare):
    x = spiked(n, p)
    chunks = np.split(x, range(size, n, size))
    theirs = best_time(lambda: variances_of(IncrementalPCA(10), chunks), hopeless=0)
    variances = compare(lambda: variances_of(PCA(10), chunks), "IncrementalPCA", theirs, 10)
    assert_allclose(variances, np.linalg.eigvalsh(np.cov(x.T))[:-11:-1], rtol=1e-9)
