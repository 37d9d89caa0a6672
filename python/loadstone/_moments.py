"""Matrices computed from rows of data."""

from loadstone import _core
from loadstone._errors import explain
from loadstone._input.matrices import Covariance
from loadstone._input.rows import RowData, read_rows
from loadstone._options import MISSING_RULES, MissingRule, choice, real_number, thread_count


def covariance(
    data: RowData, *, ddof: float = 1, missing: MissingRule = "error", threads: int | None = None
) -> Covariance:
    """Compute the covariance matrix of rows of data.

    Parameters
    ----------
    data : DataFrame, array of shape (n, p) or Observations
    ddof : number, default 1
        Sums of products are divided by n − ddof.
    missing : {"error", "listwise", "mean"}, default "error"
        Refuse missing cells, leave out their rows, or fill them with the column's mean.
    threads : int, optional
        By default, the CPUs that this process may use.

    Returns
    -------
    Covariance
        With its `n_obs` and `means`, so that a PCA of it can score new rows.

    Examples
    --------
    >>> import loadstone as ls
    >>> ls.covariance([[2, 2], [1, -1], [-1, 1], [-2, -2]], ddof=0).matrix
         0    1
    0  2.5  1.5
    1  1.5  2.5
    """
    options = real_number("ddof", ddof), choice("missing", missing, MISSING_RULES)
    rows = read_rows(data)
    try:
        matrix, means, n_obs = _core.covariance(
            rows.panels, rows.missing_value, *options, thread_count(threads)
        )
    except _core.CoreInputError as refusal:
        raise explain(refusal, rows.columns) from None
    return Covariance._computed(matrix, rows.columns, n_obs, means, ddof)
