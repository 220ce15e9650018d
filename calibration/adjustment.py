"""Robust least squares over tables of unknowns, where each residual reads a row of a few tables.

SciPy's `least_squares` has only an iterative solver for sparse problems, which stalls on bundle adjustments, and
applies one loss to every residual. This is Levenberg-Marquardt on SciPy's sparse LU.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from calibration.arrays import Bools, Floats, Ints

Tables = dict[str, Floats]
_STEP = 1e-6
# Stands for a residual that cannot be computed, such as that of a point behind its camera.
_HOPELESS = 1e6


@dataclass(frozen=True, eq=False)
class Term:
    # From the rows that `reads` names, in that order, to (n, k) residuals in standard deviations.
    residuals: Callable[..., Floats]
    reads: Sequence[tuple[str, Ints]]
    # Past this many standard deviations a row counts less and less (Cauchy's loss). None trusts every row.
    doubt: float | None = None
    weight: float = 1.0

    def arguments(self, tables: Tables) -> list[Floats]:
        return [tables[name][rows] for name, rows in self.reads]

    def at(self, arguments: Sequence[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            values = self.residuals(*arguments)
        return np.where(np.abs(values) < _HOPELESS, values, _HOPELESS)


class Adjustment:
    def __init__(self, terms: Sequence[Term], free: Mapping[str, Bools]) -> None:
        """`free` has a mask for every table, of the values that may change."""
        self._terms = [term for term in terms if len(term.reads[0][1])]
        self._columns, self._count = dict[str, Ints](), 0
        for name, mask in free.items():
            self._columns[name] = np.where(mask, self._count + mask.cumsum().reshape(mask.shape) - 1, -1)
            self._count += int(mask.sum())

    def cost(self, tables: Tables) -> float:
        total = 0.0
        for term in self._terms:
            squares = (term.at(term.arguments(tables)) ** 2).sum(axis=1)
            losses = squares if term.doubt is None else term.doubt**2 * np.log1p(squares / term.doubt**2)
            total += term.weight * float(losses.sum())
        return total

    def solved(self, tables: Tables, steps: int = 50, tolerance: float = 1e-4) -> Tables:
        cost, damping = self.cost(tables), 1e-4
        for _ in range(steps):
            information, gradient = self._normal_equations(tables)
            while True:
                step = np.append(_factorised(information, damping).solve(-gradient), 0)
                moved = {name: table + step[self._columns[name]] for name, table in tables.items()}
                if (lower := self.cost(moved)) < cost:
                    break
                if (damping := damping * 8) > 1e4:
                    return tables
            tables, cost, gain, damping = moved, lower, cost - lower, max(damping / 10, 1e-10)
            if gain < tolerance * (cost + 1):
                break
        return tables

    def deviations(self, tables: Tables, name: str) -> Floats:
        """The standard deviation of each value of one table; 0 where it is held."""
        columns = self._columns[name]
        wanted = columns[columns >= 0]
        units = np.zeros((self._count, len(wanted)))
        units[wanted, np.arange(len(wanted))] = 1
        covariance = _factorised(self._normal_equations(tables)[0], 1e-13).solve(units)
        deviations = np.zeros(columns.shape)
        deviations[columns >= 0] = np.sqrt(np.abs(covariance[wanted, np.arange(len(wanted))]))
        return deviations

    def _normal_equations(self, tables: Tables) -> tuple["sparse.csc_array[np.float64]", Floats]:
        entries, residuals, first = list[tuple[Floats, Ints, Ints]](), list[Floats](), 0
        for term in self._terms:
            arguments = term.arguments(tables)
            values = term.at(arguments)
            trust = 1 / (1 + (values**2).sum(axis=1, keepdims=True) / (term.doubt or np.inf) ** 2)
            root, rows = np.sqrt(term.weight * trust), first + np.arange(values.size).reshape(values.shape)
            for index, (name, read) in enumerate(term.reads):
                # Each residual has its own copy of the rows that it reads, so one evaluation differentiates them all.
                for field, columns in enumerate(self._columns[name][read].T):
                    if (free := columns >= 0).any():
                        nudged = arguments[index].copy()
                        nudged[:, field] += _STEP
                        slope = root * (term.at([*arguments[:index], nudged, *arguments[index + 1 :]]) - values) / _STEP
                        entries.append((slope[free].ravel(), rows[free].ravel(), columns[free].repeat(len(rows.T))))
            residuals.append((root * values).ravel())
            first += values.size
        slopes, row, column = (np.concatenate(part) for part in zip(*entries, strict=True))
        jacobian = sparse.csr_array((slopes, (row, column)), shape=(first, self._count))
        return sparse.csc_array(jacobian.T @ jacobian), jacobian.T @ np.concatenate(residuals)


def _factorised(information: "sparse.csc_array[np.float64]", damping: float) -> "SuperLU[np.float64]":
    damped = information + sparse.diags_array(damping * information.diagonal() + 1e-9)
    # The columns are eliminated in the tables' order, so callers put the many small unknowns first.
    return splu(sparse.csc_array(damped), permc_spec="NATURAL", diag_pivot_thresh=0)


def rotated(turns: Floats, vectors: Floats) -> Floats:
    """Each of (n, 3) vectors by its own rotation vector: Rodrigues' formula, a tenth of the cost of SciPy's objects."""
    angle = np.sqrt((turns**2).sum(axis=1, keepdims=True)) + 1e-12
    axis = turns / angle
    across = axis[:, [1, 2, 0]] * vectors[:, [2, 0, 1]] - axis[:, [2, 0, 1]] * vectors[:, [1, 2, 0]]
    along = axis * (axis * vectors).sum(axis=1, keepdims=True)
    return np.asarray(along + (vectors - along) * np.cos(angle) + across * np.sin(angle))
