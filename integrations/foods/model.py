"""Foods, helpings and what can go wrong when reading them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from integrations.errors import UserError


class FoodError(UserError):
    """What the user said about food could not be used."""


class UnknownFood(FoodError):
    """The food is neither in the table nor among the user's own."""


class OddAmount(FoodError):
    """The amount is unreadable or not one a person eats."""


@dataclass(frozen=True)
class Nutrients:
    kcal: float = 0
    protein_g: float = 0
    carbs_g: float = 0
    fat_g: float = 0

    def scaled(self, factor: float) -> "Nutrients":
        return Nutrients(self.kcal * factor, self.protein_g * factor, self.carbs_g * factor, self.fat_g * factor)

    def __add__(self, other: "Nutrients") -> "Nutrients":
        return Nutrients(
            self.kcal + other.kcal,
            self.protein_g + other.protein_g,
            self.carbs_g + other.carbs_g,
            self.fat_g + other.fat_g,
        )


@dataclass(frozen=True)
class Food:
    """`portions` gives grams by singular portion word, and the first is the usual serving."""

    name: str
    per_100g: Nutrients
    portions: Mapping[str, float] = field(hash=False)


@dataclass(frozen=True)
class Helping:
    """`amount` is as the user gave it ("2 slices"), or empty for the usual serving."""

    food: Food
    grams: float
    amount: str

    @property
    def nutrients(self) -> Nutrients:
        return self.food.per_100g.scaled(self.grams / 100)


@dataclass(frozen=True)
class MealIdea:
    name: str
    helpings: tuple[Helping, ...]

    @property
    def nutrients(self) -> Nutrients:
        return sum((helping.nutrients for helping in self.helpings), Nutrients())
