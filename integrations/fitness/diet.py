"""The food log: servings, totals, goals and the user's own foods."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from integrations.fitness.records import MEALS, Goal, OwnFood, Serving
from integrations.foods import Food, Helping, Nutrients, search, split_amount, weigh
from integrations.store import Change, Store, add, remove, update

NUTRIENTS = ("kcal", "protein_g", "carbs_g", "fat_g")
_SHARES = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4, "two thirds": 2 / 3, "three quarters": 3 / 4, "double": 2}


def total(servings: Iterable[Serving]) -> Nutrients:
    return sum((Nutrients(*(getattr(one, name) or 0 for name in NUTRIENTS)) for one in servings), Nutrients())


def meal_at(moment: datetime) -> str:
    hour = moment.hour
    return "breakfast" if 4 <= hour < 11 else "lunch" if 11 <= hour < 15 else "dinner" if 17 <= hour < 22 else "snack"


def _scaled(serving: Serving, factor: float) -> dict[str, str | float | None]:
    figures = {name: getattr(serving, name) for name in (*NUTRIENTS, "grams")}
    return {name: value and round(value * factor, 1) for name, value in figures.items()}


class Diet:
    def __init__(self, store: Store) -> None:
        self.store = store

    def between(self, first: date, last: date) -> list[Serving]:
        found = self.store.select(Serving, "day BETWEEN ? AND ? ORDER BY position, rowid", str(first), str(last))
        return sorted(found, key=lambda one: (one.day, MEALS.index(one.meal) if one.meal in MEALS else len(MEALS)))

    def kcal_by_day(self, first: date, last: date) -> list[tuple[date, float]]:
        query = "SELECT day, sum(kcal) FROM servings WHERE day BETWEEN ? AND ? GROUP BY day"
        return [(date.fromisoformat(day), kcal) for day, kcal in self.store.sql.execute(query, [str(first), str(last)])]

    def next_position(self, day: date) -> int:
        return 1 + max((one.position for one in self.between(day, day)), default=-1)

    def goals(self) -> dict[str, float]:
        return {goal.id: goal.value for goal in self.store.select(Goal)}

    def set_goals(self, goals: dict[str, float]) -> list[Change]:
        """A goal of zero is no goal."""
        changes = []
        for name, value in goals.items():
            if old := self.store.get(Goal, name):
                changes += [update(old, value=value) if value else remove(old)] * (value != old.value)
            elif value:
                changes.append(add(Goal(id=name, value=value)))
        return changes

    def define(self, food: OwnFood) -> Change:
        same = self.store.select(OwnFood, "name = ? COLLATE NOCASE", food.name)
        return update(same[0], **food.model_dump(exclude={"id"})) if same else add(food)

    def own_foods(self) -> list[Food]:
        """A serving of unknown weight stands as 100 g, which `figures` does not pass on."""
        return [
            Food(
                own.name,
                Nutrients(*(getattr(own, name) for name in NUTRIENTS)).scaled(100 / (own.grams or 100)),
                {"serving": own.grams or 100, "piece": own.grams or 100},
            )
            for own in self.store.select(OwnFood)
        ]

    def reweighed(self, serving: Serving, amount: str) -> dict[str, str | float | None]:
        """The fields of a serving after its amount is corrected. Its own figures are scaled, whatever their source."""
        if share := re.fullmatch(
            rf"(?:only |about |an? )*({'|'.join(_SHARES)})(?: of)?(?: (?:it|that|the|my)\b.*)?", amount, re.I
        ):
            return _scaled(serving, _SHARES[share[1].lower()]) | {"amount": ""}
        unit = re.fullmatch(r"\S*?\d+\s*(\D+)|(?:an?|one|two|three) (.+)", serving.amount)
        if unit and re.fullmatch(r"[\d.]+", amount):
            amount = f"{amount} {unit[1] or unit[2]}"  # "3", after "2 slices"
        unknown = Food(serving.food, Nutrients(), {"serving": serving.grams or 100})
        food, amount = next(iter(search(serving.food, self.own_foods(), 1)), unknown), split_amount(amount)[0] or amount
        factor = weigh(food, amount) / (serving.grams or weigh(food, serving.amount))
        return _scaled(serving, factor) | {"amount": amount}

    def figures(self, helping: Helping) -> dict[str, str | float | None]:
        """The fields of a Serving that a helping decides."""
        unweighed = self.store.select(OwnFood, "name = ? AND grams IS NULL", helping.food.name)
        nutrients = {name: round(getattr(helping.nutrients, name), 1) for name in NUTRIENTS}
        grams = None if unweighed else round(helping.grams, 1)
        return {"food": helping.food.name, "amount": helping.amount, "grams": grams, **nutrients}
