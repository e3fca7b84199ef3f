"""Confidence intervals for the mean of independent values."""

import math
from statistics import NormalDist

from msgspec import Struct

CONFIDENCE = 0.95
_FEWEST_FOR_A_MEAN = 5


class Estimate(Struct, frozen=True):
    value: float
    low: float | None
    high: float | None


class Sample:
    """Running totals, by Welford's method."""

    def __init__(self) -> None:
        self.count, self.mean, self._squares = 0, 0.0, 0.0

    def add(self, value: float) -> None:
        self.count += 1
        gap = value - self.mean
        self.mean += gap / self.count
        self._squares += gap * (value - self.mean)

    def as_share(self, confidence: float = CONFIDENCE) -> Estimate:
        """For values from 0 to 1. It is Agresti and Coull's interval, with the sample's variance.

        It adds about two made-up values at each end, so it holds for few or equal values too.
        """
        z = _normal_quantile(confidence)
        count = self.count + z * z
        centre = (self.count * self.mean + z * z / 2) / count
        made_up = z * z / 2 * (centre**2 + (1 - centre) ** 2)
        squares = self._squares + self.count * (self.mean - centre) ** 2 + made_up
        margin = z * math.sqrt(squares) / count
        return Estimate(self.mean, max(0.0, centre - margin), min(1.0, centre + margin))

    def as_mean(self) -> Estimate:
        """Student's interval. A handful of values gives none."""
        if self.count < _FEWEST_FOR_A_MEAN:
            return Estimate(self.mean, None, None)
        degrees = self.count - 1
        margin = _student_quantile(degrees) * math.sqrt(self._squares / degrees / self.count)
        return Estimate(self.mean, self.mean - margin, self.mean + margin)


def _normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def _student_quantile(degrees: int) -> float:
    """Fisher's expansion, which is right to 0.2% from four degrees of freedom on."""
    z = _normal_quantile(CONFIDENCE)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return sum(term / math.pow(degrees, power) for power, term in enumerate(terms))
