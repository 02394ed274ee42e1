"""What `debias` returns: intervals, p-values and joint tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from lassoproof.arrays import Floats, Integers
from lassoproof.inference.intervals import multiplicity
from lassoproof.inference.intervals.contrasts import chosen
from lassoproof.inference.intervals.identification import Identification
from lassoproof.inference.intervals.methods import Method, Rows

Adjustment = Literal["holm", "bh", "wy"]
ADJUSTMENTS: dict[Adjustment, str] = {"holm": "Holm", "bh": "Benjamini-Hochberg", "wy": "Westfall-Young"}


class JointTest(NamedTuple):
    """Wald's F test that several entries are all zero.

    Attributes
    ----------
    statistic : float
        The F statistic.
    df : int
        The number of independent hypotheses that could be tested.
    pvalue : float
        The chance of so large a statistic if they all hold.

    Examples
    --------
    >>> from lassoproof.inference import debias
    >>> data = np.random.default_rng(0).standard_normal((50, 4))
    >>> test = debias(data[:, :3], data[:, 0] + data[:, 3]).joint_test([0, 1])
    >>> test.df, test.pvalue < 0.01
    (2, True)
    """

    statistic: float
    df: int
    pvalue: float


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """What `debias` returns: an entry for each coefficient or contrast, on the user's scale.

    Where no honest interval exists, `notes` says why: the interval is the whole line, and estimate and p-value are nan.

    Attributes
    ----------
    names : list
        The name of each entry.
    estimate, stderr : ndarray
        Each entry's de-biased estimate, and its standard error.
    stderr_df : ndarray
        The degrees of freedom of each entry's t distribution. They are few if the estimate rests on few rows.
    low, high, pvalue : ndarray
        The ends of each interval, and the two-sided p-value for the hypothesis that the entry is zero.
    notes : list of str
        Why an entry has no interval, or "".
    level : float
        The confidence level.
    method : str
        The method that ran.
    assumptions : list of str
        What that method assumes.
    sigma : float
        The estimated standard deviation of the noise. It includes signal that the fit missed.
    nu, df : float
        The degrees of freedom of the fit, and those of `sigma`.
    coef : ndarray
        The initial fit, which predicts better than the de-biased estimates do. It is nan if no method could run.
    intercept : float
        That fit's intercept.

    Examples
    --------
    >>> from lassoproof.inference import debias
    >>> data = np.random.default_rng(0).standard_normal((50, 3))
    >>> result = debias(data[:, :2], data[:, 0] + data[:, 2], names=["dose", "age"])
    >>> result.method, result.survivors()
    ('least squares', ['dose'])
    """

    names: list[Any]
    estimate: Floats
    stderr: Floats
    stderr_df: Floats
    notes: list[str]
    level: float
    method: str
    assumptions: list[str]
    sigma: float
    nu: float
    df: float
    coef: Floats
    intercept: float
    _method: Method | None
    _contrasts: Rows
    _identification: Identification
    _factors: dict[Any, list[Any]]

    @property
    def low(self) -> Floats:
        """The lower end of each interval."""
        return self._bound((1 - self.level) / 2, -np.inf)

    @property
    def high(self) -> Floats:
        """The upper end of each interval."""
        return self._bound((1 + self.level) / 2, np.inf)

    @property
    def pvalue(self) -> Floats:
        """Two-sided, for the hypothesis that the entry is zero."""
        return np.asarray(2 * stats.t.sf(np.abs(self.estimate) / self.stderr, self.stderr_df))

    def adjusted(self, method: Adjustment = "holm") -> Floats:
        """P-values adjusted for the number of entries that have one.

        Parameters
        ----------
        method : {"holm", "bh", "wy"}, default "holm"
            Holm's and Westfall and Young's adjustments bound the chance of any false finding. The second uses the
            correlation of the estimates, and is never the larger. Benjamini and Hochberg's bounds the expected share
            of false findings.

        Returns
        -------
        ndarray
            A p-value for each entry, or nan.

        Raises
        ------
        ValueError
            If the method is none of these.
        """
        if method not in ADJUSTMENTS:
            raise ValueError(f"method must be 'holm' or 'bh', or 'wy' for Westfall-Young, not {method!r}")
        pvalue = self.pvalue
        if (tested := np.isfinite(pvalue)).any():
            if method == "wy":
                pvalue[tested] = self._westfall_young
            else:
                pvalue[tested] = (multiplicity.holm if method == "holm" else stats.false_discovery_control)(
                    pvalue[tested]
                )
        return pvalue

    def survivors(self, method: Adjustment = "holm") -> list[Any]:
        """The entries that are still significant after an adjustment.

        Parameters
        ----------
        method : {"holm", "bh", "wy"}, default "holm"
            As in `adjusted`.

        Returns
        -------
        list
            The names of the entries whose adjusted p-value is below 1 − level.
        """
        return [self.names[entry] for entry in np.flatnonzero(self.adjusted(method) < 1 - self.level)]

    def joint_test(self, entries: Any = None) -> JointTest:
        """Test that some entries are all zero, as in a comparison of the models with and without them.

        What the design cannot separate from the other columns, such as a level that two factors share, is left out of
        the hypothesis and of its degrees of freedom.

        Parameters
        ----------
        entries : names, positions or mask, optional
            By default, every entry. The name of a column of categories stands for all its dummies.

        Returns
        -------
        JointTest
            The F statistic, the number of hypotheses and the p-value.

        Raises
        ------
        ValueError
            If an entry is unknown, none of the hypothesis can be tested, or it has too many parts for these data.
        """
        places = self._places(entries)
        untestable = ValueError(f"{self.names[places[0]]} cannot be tested: {self.notes[places[0]]}")
        if self._method is None:
            raise untestable
        too_many = ValueError(
            f"{len(places)} hypotheses are too many for a joint test on these data: "
            "test fewer, or take the smallest of adjusted('holm')"
        )
        a, most = self._contrasts[places], self._method.most_hypotheses
        if min(len(places), len(np.unique(a.indices))) > max(most, self.df):  # before the slow decomposition
            raise too_many
        a = self._identification.testable(a)
        if not 0 < (count := a.shape[0]) <= most:
            raise too_many if count else untestable
        estimate, root, df, _ = self._method.jointly(a)
        if np.isnan(estimate).any():
            raise ValueError("these entries cannot be tested together: their columns are collinear")
        statistic = float(np.sum(np.linalg.lstsq(root, estimate)[0] ** 2)) / count
        return JointTest(statistic, count, float(stats.f.sf(statistic, count, np.asarray(df).item())))

    def to_frame(self, adjustments: Sequence[Adjustment] = ("holm", "bh")) -> pd.DataFrame:
        """The entries as a table.

        Parameters
        ----------
        adjustments : sequence of {"holm", "bh", "wy"}, default ("holm", "bh")
            The adjusted p-values to include.

        Returns
        -------
        DataFrame
            A row for each name, with estimate, stderr, low, high, pvalue, each adjustment, and note.
        """
        columns = {name: getattr(self, name) for name in ("estimate", "stderr", "low", "high", "pvalue")}
        adjusted: dict[str, Floats] = {method: self.adjusted(method) for method in adjustments}
        return pd.DataFrame({**columns, **adjusted, "note": self.notes}, index=self.names)

    def findings(self, adjustments: Sequence[Adjustment] = ("holm", "bh")) -> str:
        """A sentence that counts the intervals that leave out zero, and the entries that survive each adjustment.

        Parameters
        ----------
        adjustments : sequence of {"holm", "bh", "wy"}, default ("holm", "bh")
            The adjustments to count for.

        Returns
        -------
        str
        """
        counts = ", ".join(f"{ADJUSTMENTS[method]} {len(self.survivors(method)):,}" for method in adjustments)
        clear, tested = np.sum(self.pvalue < 1 - self.level), np.isfinite(self.pvalue).sum()
        survive = f"Entries that survive at {1 - self.level:.3g}: {counts}."
        return f"Intervals that leave out zero: {clear:,} of {tested:,}. {survive}"

    def __repr__(self) -> str:
        frame = self.to_frame() if any(self.notes) else self.to_frame().drop(columns="note")
        table = frame.to_string(float_format="{:.4g}".format, max_rows=pd.get_option("display.max_rows"))
        title = f"{100 * self.level:g}% intervals, noise {self.sigma:.4g}, ν = {self.nu:.4g}"
        assumed = [f"Assumed: {assumption}" for assumption in self.assumptions]
        return "\n".join([title, table, self.findings(), f"Method: {self.method}.", *assumed])

    @cached_property
    def _westfall_young(self) -> Floats:
        assert self._method is not None
        tested = np.flatnonzero(np.isfinite(self.pvalue))
        estimates = self._method.separately(self._contrasts[tested][:, self._identification.kept])
        return multiplicity.westfall_young(self.pvalue[tested], estimates)

    def _bound(self, probability: float, otherwise: float) -> Floats:
        bound = self.estimate + stats.t.ppf(probability, self.stderr_df) * self.stderr
        return np.where(np.isnan(self.estimate), otherwise, bound)

    def _places(self, entries: Any) -> Integers:
        if entries is None:
            return np.arange(len(self.names))
        if self._factors and not isinstance(entries, pd.Series):
            named = [entries] if np.isscalar(entries) else entries
            entries = [name for entry in named for name in self._factors.get(entry, [entry])]
        if not (places := chosen(entries, self.names, "the joint test")).size:
            raise ValueError("a joint test needs at least one entry")
        return places
