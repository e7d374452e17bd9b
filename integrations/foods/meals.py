"""Meal ideas that respect the user's wishes and fit what is left of the day."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from integrations.foods.helpings import read_helping
from integrations.foods.model import Helping, MealIdea, Nutrients
from integrations.foods.words import stems
from integrations.numbers import digits
from resources import FOLDER

_DIETS = {
    r"vegan|plant based": "meat fish dairy egg honey",
    r"vegetarian|meatless|(?<!with )(?<!no )veggie\b": "meat fish",
    r"pesc[ae]tarian": "meat",
    r"co?eliac|\bgf\b": "gluten",
    r"lactose|non dairy": "dairy",
    r"halal|kosher": "pork",
}
_STYLES: dict[str, Callable[[Nutrients], bool]] = {
    r"(?:high(?:er)?(?: in)?|lots of|more|rich in) protein|protein (?:rich|packed|heavy)": lambda meal: (
        meal.protein_g * 4 >= meal.kcal * 0.25
    ),
    r"(?:low(?:er)?(?: in)?|no|without) carb\w*|keto": lambda meal: meal.carbs_g * 4 <= meal.kcal * 0.2,
    r"(?:low(?:er)?(?: in)?|no|without) fat|fat free": lambda meal: meal.fat_g * 9 <= meal.kcal * 0.25,
}
_GROUPS = {"seafood": "fish", "wheat": "gluten", "milk": "dairy", "lactose": "dairy", "peanut": "nut"}
_REFUSAL = (
    r"\b(?:no|not|without|avoid|except|hate|dislike|allergic to|(?:don|can)['’]?t (?:like|want|eat|have))\b"
    r"(.*?)(?=\b(?:with|but|using|for|under)\b|[.;]|$)|(\w+) (?:free|allergy|intolerant)"
)
_CEILING = r"(?:under|below|less than|no more than|at most|max\w*|up to|around|about|<) ?(\d{2,})\b(?! ?(?:g|min))"
_LIGHT_KCAL, _LIGHT_SNACK_KCAL = 400, 150
_SCALES = (1, 0.75, 0.5)


@dataclass(frozen=True)
class _Recipe:
    idea: MealIdea
    meals: list[str]
    words: frozenset[str]


@dataclass
class _Wishes:
    most_kcal: float = math.inf
    least_protein: float = 0
    styles: list[Callable[[Nutrients], bool]] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)
    required: set[str] = field(default_factory=set)
    liked: set[str] = field(default_factory=set)

    def allow(self, recipe: _Recipe) -> bool:
        return (
            not self.banned & recipe.words
            and (not self.required or bool(self.required & recipe.words))
            and all(style(recipe.idea.nutrients) for style in self.styles)
        )


def suggest_meals(
    meal: str | None, wishes: str, kcal_left: float | None, protein_left: float | None, limit: int = 3
) -> list[MealIdea]:
    """The best ideas for breakfast, lunch, dinner, a snack or any meal, with smaller portions if need be."""
    wanted = _read_wishes(wishes, _LIGHT_SNACK_KCAL if meal == "snack" else _LIGHT_KCAL)
    most = min(wanted.most_kcal, math.inf if kcal_left is None else kcal_left)
    ranked: list[tuple[float, MealIdea]] = []
    for recipe in _recipes():
        if (meal and meal.lower() not in recipe.meals) or not wanted.allow(recipe):
            continue
        for scale in _SCALES:
            idea = _scaled(recipe.idea, scale)
            if idea.nutrients.kcal <= most and idea.nutrients.protein_g >= wanted.least_protein:
                covered = min(idea.nutrients.protein_g / protein_left, 1) if protein_left and protein_left > 0 else 0
                ranked.append((3 * len(wanted.liked & recipe.words) + 2 * scale + covered, idea))
                break
    return [idea for _, idea in sorted(ranked, key=lambda pair: -pair[0])[: max(limit, 0)]]


def _read_wishes(text: str, light_kcal: float) -> _Wishes:
    wishes = _Wishes()
    text = digits(" ".join(text.lower().replace("-", " ").split()))

    def take(pattern: str) -> list[re.Match[str]]:
        nonlocal text
        found = list(re.finditer(pattern, text))
        text = re.sub(pattern, ";", text)
        return found

    ceilings = [float(found[1]) for found in take(_CEILING) + take(r"(\d+) ?k?cal\w*")]
    if take(r"\blight(?:er)?\b|low cal\w*|not too heavy"):
        ceilings.append(light_kcal)
    wishes.most_kcal = min(ceilings, default=math.inf)
    wishes.least_protein = max((float(found[1]) for found in take(r"(\d+) ?g\w* (?:of )?protein")), default=0)
    wishes.styles = [style for pattern, style in _STYLES.items() if take(pattern)]
    wishes.banned = {word for pattern, banned in _DIETS.items() if take(pattern) for word in stems(banned)}
    for found in take(_REFUSAL):
        refused = stems((found[1] or found[2]).replace("red meat", "beef pork"))
        wishes.banned |= {*refused, *(group for word in refused for group in stems(_GROUPS.get(word, "")))}
    wishes.liked = set(stems(text))
    asked = {word for found in take(r"\b(?:with|using)\b([^;.]*)") for word in stems(found[1])}
    wishes.required = asked - set(stems("lots plenty little bit something what whatever i have left please it"))
    return wishes


def _scaled(idea: MealIdea, scale: float) -> MealIdea:
    if scale == 1:
        return idea
    weights = ((helping.food, max(round(helping.grams * scale), 1)) for helping in idea.helpings)
    return MealIdea(idea.name, tuple(Helping(food, grams, f"{grams} g") for food, grams in weights))


@cache
def _recipes() -> list[_Recipe]:
    recipes = []
    for line in (FOLDER / "foods" / "meals.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, meals, tags, foods = (part.strip() for part in line.split(";"))
            idea = MealIdea(name, tuple(read_helping(phrase) for phrase in foods.split(",")))
            recipes.append(_Recipe(idea, meals.split(), frozenset(stems(f"{name} {tags} {foods}"))))
    return recipes
