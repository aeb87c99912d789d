"""The function that the optimiser maximises: an index of the projected rows, with its gradient."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ppteach import linalg
from ppteach.indices import Index
from ppteach.linalg import Array
from ppteach.search.policy import PLAIN_SEARCH, SearchPolicy

FINITE_DIFFERENCE_STEP = 0.01  # radians: wide enough for an index that is a step function


@dataclass(frozen=True)
class Objective:
    """The index of centred `rows`, as a function of the projection.

    A projection is given by its basis: `dim` orthonormal vectors of r coordinates. The
    methods take m bases at once, as an m×dim×r array.

    Attributes:
        root: A matrix R with RᵀR equal to the covariance matrix of the rows.
        space: The p×r matrix that turns coordinates into weights on the columns. It spheres
            the rows, if the index needs that, without copying them.
    """

    index: Index
    rows: Array
    root: Array
    space: Array
    dim: int = 1
    policy: SearchPolicy = PLAIN_SEARCH

    @property
    def row_count(self) -> int:
        return len(self.rows)

    @property
    def rank(self) -> int:
        return self.space.shape[1]

    @cached_property
    def covariance(self) -> Array:
        """That of the coordinates, regularised because a sample may be singular."""
        root = self.root @ self.space
        variances = np.vecdot(root.T, root.T)
        return root.T @ root + 1e-14 * np.diag(variances + self.index.standardise)

    def replace_rows(self, rows: Array) -> Self:
        """Return the objective on other rows, which are centred in place."""
        linalg.center_columns(rows, out=rows)
        return replace(self, rows=rows, root=linalg.compute_covariance_root(rows))

    def restrict_to(self, space: Array) -> Self:
        """Return the objective within `space`, which is sphered if the index needs that."""
        if self.index.standardise:
            sphering = linalg.compute_sphering_matrix(self.root @ space)
            space = space @ linalg.rotate_to_triangular(sphering)
        return replace(self, space=space)

    def sample_rows(self, size: int, rng: np.random.Generator) -> Self:
        """Return the objective on about `size` random rows, or itself if that saves little."""
        if self.row_count <= 1.5 * size or self.index.tied_to_rows:
            return self
        chosen = np.sort(rng.choice(self.row_count, size, replace=False, shuffle=False))
        sample = self.replace_rows(self.rows[chosen])
        # Along an axis where the sample lacks most of the variance, it has missed an outlier.
        sample_variances, axes = np.linalg.eigh(sample.covariance)
        full_variances = np.vecdot(axes.T @ self.covariance, axes.T)
        deficient_axes = axes[:, sample_variances < full_variances / 2]
        if not deficient_axes.size:
            return sample
        outliers = np.abs(self.rows @ (self.space @ deficient_axes)).argmax(axis=0)
        return self.replace_rows(self.rows[np.union1d(chosen, outliers)])

    def project(self, bases: Array) -> Array:
        """Return the m×dim×n scores."""
        z = bases.reshape(-1, self.rank) @ self.space.T @ self.rows.T
        return z.reshape(len(bases), self.dim, self.row_count)

    def evaluate(self, bases: Array) -> Array:
        """Return the objective at each basis."""
        sphering, _ = self._compute_sphering(bases)
        sphered = sphering @ bases
        blocks = linalg.split_into_blocks(sphered, self.row_count)
        return np.concatenate([self.index.score(self.project(block)).values for block in blocks])

    def evaluate_with_gradients(self, bases: Array) -> tuple[Array, Array]:
        """Return the objective at each basis, and its gradient along the sphere."""
        sphering, covariances = self._compute_sphering(bases)
        sphered = sphering @ bases
        values = np.empty(len(bases))
        gradients = np.empty(bases.shape)
        for block in linalg.split_into_blocks(np.arange(len(bases)), self.row_count):
            values[block], compute_gradient = self.index.score(self.project(sphered[block]))
            if compute_gradient is None:
                return self.evaluate(bases), self._compute_finite_differences(bases)
            # The chain rule, from the scores to the basis.
            by_score = compute_gradient().reshape(-1, self.row_count)
            by_basis = by_score @ self.rows @ self.space
            gradients[block] = by_basis.reshape(len(block), self.dim, -1)
            del compute_gradient, by_score  # free n-long arrays before the next block
        # Sphering undoes any scaling or shear of the scores, so remove that part of the gradient.
        shear = gradients @ sphered.mT
        shear[:, 0, -1] = shear[:, -1, 0]
        return values, sphering.mT @ (gradients - shear @ sphering @ covariances)

    def _compute_sphering(self, bases: Array) -> tuple[Array, Array]:
        """Return the matrices that sphere the scores, and the covariances with the coordinates."""
        covariances = bases @ self.covariance if self.index.standardise else bases
        return linalg.compute_gram_schmidt_matrices(covariances @ bases.mT), covariances

    def _compute_finite_differences(self, bases: Array) -> Array:
        offsets = FINITE_DIFFERENCE_STEP * np.eye(bases[0].size).reshape(-1, *bases.shape[1:])
        differences = []
        for basis in bases:
            tangents = offsets - np.vecdot(offsets, basis)[..., None] * basis
            differences.append(self.evaluate(basis + tangents) - self.evaluate(basis - tangents))
        return np.reshape(differences, bases.shape) / (2 * FINITE_DIFFERENCE_STEP)
