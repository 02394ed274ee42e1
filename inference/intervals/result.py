"""What `debias` returns: intervals, p-values and joint tests."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp
from scipy import stats

from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals.contrasts import in_column_order, positions
from lassoproof.inference.intervals.methods import LeastSquares, Method, Rows


class JointTest(NamedTuple):
    """Wald's F statistic for `df` independent hypotheses, and its p-value."""

    statistic: float
    df: int
    pvalue: float


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """An entry for each coefficient or contrast, on the user's scale.

    Where no honest interval exists, `notes` says why: the interval is the whole line, and estimate and p-value are nan.
    """

    names: list[Any]
    estimate: Floats
    stderr: Floats
    notes: list[str]
    level: float
    #: The estimated noise level. It includes signal that the fit missed.
    sigma: float
    #: The degrees of freedom of the fit, and those of the t distribution.
    nu: float
    df: float
    #: The initial fit, which predicts better than the de-biased estimates do. It is nan if no entry has an interval.
    coef: Floats
    intercept: float
    _method: Method | None
    _contrasts: Rows

    @property
    def low(self) -> Floats:
        return self._bound((1 - self.level) / 2, -np.inf)

    @property
    def high(self) -> Floats:
        return self._bound((1 + self.level) / 2, np.inf)

    @property
    def pvalue(self) -> Floats:
        """Two-sided, for the hypothesis that the entry is zero."""
        return 2 * stats.t.sf(np.abs(self.estimate) / self.stderr, self.df)

    def adjusted(self, method: Literal["holm", "bh"] = "holm") -> Floats:
        """P-values adjusted over the entries that have one, by Holm or by Benjamini and Hochberg."""
        if method not in ("holm", "bh"):
            raise ValueError(f"method must be 'holm' or 'bh', not {method!r}")
        pvalue = self.pvalue
        order = np.argsort(pvalue)[: np.isfinite(pvalue).sum()]
        if method == "holm":
            pvalue[order] = np.minimum(np.maximum.accumulate(pvalue[order] * np.arange(len(order), 0, -1)), 1)
        else:
            pvalue[order] = stats.false_discovery_control(pvalue[order])
        return pvalue

    def joint_test(self, entries: Any = None) -> JointTest:
        """Test that all the `entries` are zero. They are names, positions or a mask; by default, every entry."""
        chosen = self._positions(entries)
        for entry in chosen:
            if self.notes[entry]:
                raise ValueError(f"{self.names[entry]} cannot be tested: {self.notes[entry]}")
        assert self._method is not None
        too_many = ValueError(
            f"{len(chosen)} hypotheses are too many for a joint test on these data: "
            "test fewer, or take the smallest of adjusted('holm')"
        )
        most = np.inf if isinstance(self._method, LeastSquares) else self.df / 4
        a = self._contrasts[chosen]
        used = np.unique(a.indices)
        if min(len(chosen), len(used)) > max(most, self.df):  # refused before the decomposition, which would be slow
            raise too_many
        basis = scipy.linalg.orth(a[:, used].toarray().T, rcond=1e-10).T
        if (count := len(basis)) > most:
            raise too_many
        estimate, root = self._method.jointly(sp.csr_array(basis) @ sp.eye_array(a.shape[1], format="csr")[used])
        if np.isnan(estimate).any():
            raise ValueError("these entries cannot be tested together: their columns are collinear")
        statistic = float(np.sum(np.linalg.lstsq(root, estimate)[0] ** 2)) / count
        return JointTest(statistic, count, float(stats.f.sf(statistic, count, self.df)))

    def to_frame(self) -> pd.DataFrame:
        columns = {name: getattr(self, name) for name in ("estimate", "stderr", "low", "high", "pvalue")}
        adjusted = {"holm": self.adjusted("holm"), "bh": self.adjusted("bh")}
        return pd.DataFrame({**columns, **adjusted, "note": self.notes}, index=self.names)

    def __repr__(self) -> str:
        frame = self.to_frame() if any(self.notes) else self.to_frame().drop(columns="note")
        table = frame.to_string(float_format="{:.4g}".format, max_rows=pd.get_option("display.max_rows"))
        return f"{100 * self.level:g}% intervals, noise {self.sigma:.4g}, ν = {self.nu:.4g}\n{table}"

    def _bound(self, probability: float, otherwise: float) -> Floats:
        bound = self.estimate + stats.t.ppf(probability, self.df) * self.stderr
        return np.where(np.isnan(self.estimate), otherwise, bound)

    def _positions(self, entries: Any) -> Integers:
        everything = range(len(self.names))
        entries = in_column_order(entries, self.names)
        wanted: list[Any] = [entries] if np.isscalar(entries) else list(everything if entries is None else entries)
        if wanted and all(isinstance(entry, bool | np.bool_) for entry in wanted):
            if len(wanted) != len(everything):
                raise ValueError(f"the mask has {len(wanted)} entries, but the result has {len(everything)}")
            wanted, entries = np.flatnonzero(wanted).tolist(), None
        if not wanted:
            raise ValueError("a joint test needs at least one entry")
        by_name = entries is not None and any(entry in self.names for entry in wanted)
        return positions(wanted, self.names if by_name else list(everything), "the joint test")
