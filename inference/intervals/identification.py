"""Which contrasts the design determines, and the columns that are enough to estimate them."""

from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from lassoproof.arrays import Booleans, Floats, Integers
from lassoproof.inference.intervals.methods import Rows

COLLINEAR = "collinear with other columns: drop one of them"
_SPANNED = 1e-9  # a standardised column that the others reproduce this closely is a combination of them
_NEGLIGIBLE = 1e-7  # in such a combination, or in a contrast whose largest entry is 1


class Identification:
    """The columns `kept` of a standardised X, and the combinations of them that give the rest: X[:, kept] @ copies.

    Constant columns and duplicates are always found. So is every other dependence if there are fewer columns than
    rows; with more, all columns depend on each other, and only the unpenalised ones are checked.
    """

    def __init__(self, X: Floats, constant: Booleans, unpenalised: Booleans) -> None:
        self.constant = constant
        self.kept, self.copies = _distinct(X, np.flatnonzero(~constant))
        checked = np.flatnonzero(self.involved(unpenalised) | (len(self.kept) < len(X)))
        if 1 < len(checked) < len(X) and not _clearly_independent(X[:, self.kept[checked]]):
            independent, combinations = _independent(X[:, self.kept], checked)
            self.kept, self.copies = self.kept[independent], combinations @ self.copies

    def involved(self, columns: Booleans) -> Booleans:
        """The kept columns that it takes to reproduce these columns of X."""
        return np.asarray(abs(self.copies) @ columns > _NEGLIGIBLE)

    def notes(self, a: Rows, names: list[Any]) -> list[str]:
        """Why each contrast, scaled to a largest entry of 1, cannot be estimated; or an empty string."""
        notes, copies = [""] * a.shape[0], sp.csc_array(self.copies)
        for row, column in zip(*(abs(self._undetermined(a)) > _NEGLIGIBLE).nonzero(), strict=True):
            sources = self.kept[copies.indices[copies.indptr[column] : copies.indptr[column + 1]]]
            if self.constant[column]:
                notes[row] = f"{names[column]} is constant"
            else:
                notes[row] = f"{names[column]} duplicates {names[sources[0]]}" if len(sources) == 1 else COLLINEAR
        return notes

    def testable(self, a: Rows) -> Rows:
        """An orthonormal basis, on the kept columns, of the combinations of the contrasts that can be estimated."""
        used = np.unique(a.indices)
        basis = scipy.linalg.orth(a[:, used].toarray().T, rcond=1e-10).T
        rows = sp.csr_array(sp.csr_array(basis) @ sp.eye_array(a.shape[1], format="csr")[used])
        undetermined = self._undetermined(rows)
        left, values, _ = np.linalg.svd(undetermined[:, np.unique(undetermined.indices)].toarray())
        return sp.csr_array(sp.csr_array(left.T[np.sum(values > _NEGLIGIBLE) :]) @ rows[:, self.kept])

    def _undetermined(self, a: Rows) -> Rows:
        """Zero for a contrast that weighs each dropped column as it does the kept ones that reproduce it."""
        return sp.csr_array(a[:, self.kept] @ self.copies - a)


def _distinct(X: Floats, varying: Integers) -> tuple[Integers, Rows]:
    """The first of each set of columns that are equal up to sign, and every column in terms of those."""
    n, p = X.shape
    fingerprints = (X.T @ np.random.default_rng(0).standard_normal((n, 4)))[varying] / np.sqrt(n)
    signs = np.sign(fingerprints[:, 0])
    rounded = np.round(signs[:, None] * fingerprints, 7)
    _, first, member = np.unique(rounded, axis=0, return_index=True, return_inverse=True)
    original, kept = first[member.ravel()], varying[np.sort(first)]
    places = np.searchsorted(kept, varying[original]), varying
    return kept, sp.csr_array((signs * signs[original], places), (len(kept), p))


def _clearly_independent(X: Floats) -> bool:
    """A quick test that spares most designs the pivoted QR."""
    try:
        np.linalg.cholesky(X.T @ X - 1e-8 * len(X) * np.eye(X.shape[1]))
    except np.linalg.LinAlgError:
        return False
    return True


def _independent(X: Floats, checked: Integers) -> tuple[Integers, Rows]:
    """The columns left once a pivoted QR has thinned the `checked` ones, and every column in terms of those."""
    triangle, order = scipy.linalg.qr(X[:, checked], mode="raw", pivoting=True)[1:]
    rank = int(np.sum(np.abs(np.diag(triangle)) > _SPANNED * np.sqrt(len(X))))
    shares = scipy.linalg.solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])
    shares[np.abs(shares) < _NEGLIGIBLE] = 0
    identity, order = sp.eye_array(X.shape[1], format="csr"), checked[order]
    independent = np.setdiff1d(np.arange(X.shape[1]), order[rank:])
    combinations = identity + identity[order[:rank]].T @ sp.csr_array(shares) @ identity[order[rank:]]
    return independent, sp.csr_array(combinations)[independent]
