"""Single random numbers, which Python draws many times faster than numpy."""

import random

Span = tuple[float, float]


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def within(self, limit: float) -> float:
        return self.uniform(-limit, limit)

    def side(self) -> int:
        return 1 if self.chance(0.5) else -1

    def count(self, mean: float) -> int:
        """A whole number from none to twice the mean."""
        return int(self.uniform(0, 2 * mean) + self.random())
