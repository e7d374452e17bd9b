"""Finding foods in the table and suggesting meals from it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.foods import Food, Nutrients, UnknownFood, read_helping, search, suggest_meals
from integrations.foods.table import TABLE

OWN = (
    Food("Huel shake", Nutrients(400, 30, 37, 13), {"serving": 100}),
    Food("Egg fried rice", Nutrients(180, 5, 28, 5), {"serving": 300}),
    Food("5 bean chili", Nutrients(90, 6, 12, 2), {"bowl": 400}),
    Food("Oat milk", Nutrients(60, 1, 7, 3), {"glass": 200}),
)


def foods_in(wishes: str, meal: str | None = None) -> str:
    ideas = suggest_meals(meal, wishes, None, None, limit=99)
    assert ideas
    return " ".join(helping.food.name.lower() for idea in ideas for helping in idea.helpings)


def test_the_table_is_small_and_holds_usda_figures() -> None:
    assert TABLE.stat().st_size < 4_000_000
    assert search("banana")[0].per_100g == Nutrients(89, 1.09, 22.84, 0.33)


def test_nutrients_add_and_scale() -> None:
    assert Nutrients(100, 1, 2, 3).scaled(2) + Nutrients(kcal=5) == Nutrients(205, 2, 4, 6)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("EGGS", "Egg"),
        ("rice", "Rice (cooked)"),
        ("pasta", "Pasta (cooked)"),
        ("courgettes", "Zucchini"),
        ("chiken brest", "Chicken breast"),
        ("peanutbutter", "Peanut butter"),
        ("chocolate milk", "Chocolate milk"),
        ("milk chocolate", "Milk chocolate"),
        ("rye toast", "Bread, rye, toasted"),
        ("organic brocolli", "Broccoli, raw"),
        ("crème brûlée", "Creme brulee"),
        ('"banana*"', "Banana"),
    ],
)
def test_first_match(typed: str, name: str) -> None:
    assert search(typed)[0].name == name


@pytest.mark.parametrize("typed", ["", "unicorn steak", "laptop", "chair", "dinner", "fresh", "eggs and toast", "' --"])
def test_no_guess_at_what_is_not_there(typed: str) -> None:
    assert search(typed) == []


def test_own_foods_win_unless_they_only_mention_the_word() -> None:
    assert search("huel", OWN)[0] == search("huell shakes", OWN)[0] == OWN[0]
    assert search("oat milk", OWN)[0] == OWN[3]
    assert [food.name for food in search("egg", OWN, limit=2)] == ["Egg", "Egg fried rice"]


def test_an_own_name_is_not_mistaken_for_an_amount() -> None:
    assert read_helping("5 bean chili", OWN).grams == 400
    assert read_helping("2 bowls of 5 bean chili", OWN).grams == 800


def test_an_unknown_food_is_named_in_the_message() -> None:
    with pytest.raises(UnknownFood, match="“moon dust”"):
        read_helping("2 cups of moon dust")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(max_size=30) | st.lists(st.sampled_from(["egg", "NOT", "NEAR(", '"', "*", "%", "[", ":"])).map(" ".join))
def test_any_text_is_only_text(typed: str) -> None:
    assert all(food.portions for food in search(typed, OWN))


@pytest.mark.parametrize(
    ("wishes", "barred"),
    [
        ("vegan", "chicken steak salmon tuna egg yogurt cheese honey whey bacon omelette"),
        ("vegetarian", "chicken steak salmon tuna turkey pork bacon shrimp meat"),
        ("pescatarian", "chicken steak turkey pork bacon meat"),
        ("gluten-free", "bread toast pasta bagel tortilla oat"),
        ("dairy free", "yogurt cheese whey parmesan"),
        ("no fish or eggs", "salmon tuna cod shrimp egg omelette"),
        ("without nuts, mushrooms", "almond walnut peanut mushroom"),
    ],
)
def test_meals_leave_out_what_is_refused(wishes: str, barred: str) -> None:
    served = foods_in(wishes)
    assert [word for word in barred.split() if word in served] == []


def test_meals_honour_ingredients_and_styles() -> None:
    assert all("almon" in idea.name for idea in suggest_meals("dinner", "with salmon", None, None))
    assert "chicken" in foods_in("with chicken but no rice", "dinner")
    ideas = suggest_meals("dinner", "high-protein, low carb, under 400 calories", None, None)
    assert len(ideas) == 3
    assert all(i.nutrients.kcal <= 400 and i.nutrients.protein_g > 25 > i.nutrients.carbs_g for i in ideas)


def test_meals_shrink_to_fit_what_is_left() -> None:
    ideas = suggest_meals("dinner", "", 300, 40)
    assert len(ideas) == 3
    assert all(150 < idea.nutrients.kcal <= 300 for idea in ideas)
    assert suggest_meals("dinner", "", 50, None) == []
    assert suggest_meals("dinner", "vegan with steak", None, None) == []
