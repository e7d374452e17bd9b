"""Reading numbers, amounts and label figures."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.foods import Food, FoodError, Nutrients, OddAmount, read_facts, read_helping, split_amount, weigh
from integrations.numbers import digits

quick = settings(derandomize=True, max_examples=200, deadline=None)
EGG = Food("Egg", Nutrients(143), {"piece": 50, "small": 38})
RICE = Food("Rice", Nutrients(130), {"cup": 160})
MILK = Food("Milk", Nutrients(50), {"glass": 244})
ALMONDS = Food("Almonds", Nutrients(579), {"serving": 28, "piece": 1.2})
BITS = "1 0 -2 1/0 1,5 . ½ 9999999 a half and of x cup g kg large ( ) , two hundred egg rice kcal protein per to"
PHRASES = st.text(max_size=30) | st.lists(st.sampled_from(BITS.split()), max_size=7).map(" ".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("three sets of twelve", "3 sets of 12"),
        ("one and a half", "1.5"),
        ("Two hundred and five", "205"),
        ("a thousand two hundred and sixty-four", "1264"),
        ("seventy two point five kg", "72.5 kg"),
        ("five five four", "5 5 4"),
        ("1,250 and 72,5", "1250 and 72.5"),
        ("5,5,4 or 80,100,120 or 135,155", "5,5,4 or 80,100,120 or 135,155"),
        ("someone often weighs a tenth", "someone often weighs a tenth"),
    ],
)
def test_digits(text: str, expected: str) -> None:
    assert digits(text) == expected


@pytest.mark.parametrize(
    ("phrase", "amount", "food"),
    [
        ("2 slices of rye toast", "2 slices", "rye toast"),
        ("rice 200g", "200g", "rice"),
        ("rice, 1,5 cups", "1,5 cups", "rice"),
        ("eggs x3", "x3", "eggs"),
        ("banana (large)", "large", "banana"),
        ("2 eggs (100 g)", "100 g", "eggs"),
        ("Half an avocado", "Half an", "avocado"),
        ("2 grapes", "2", "grapes"),
        ("a glass of 2% milk", "a glass", "2% milk"),
        ("half and half", "", "half and half"),
        ("a quarter pounder", "a", "quarter pounder"),
        ("protein bar", "", "protein bar"),
    ],
)
def test_split_amount(phrase: str, amount: str, food: str) -> None:
    assert split_amount(phrase) == (amount, food)


@pytest.mark.parametrize(
    ("food", "amount", "grams"),
    [
        (EGG, "", 50),
        (EGG, "a couple of", 100),
        (EGG, "half a dozen", 300),
        (EGG, "two small", 76),
        (EGG, "2-3", 125),
        (RICE, "1 1/2 cups", 240),
        (RICE, "1½ cups", 240),
        (RICE, "a cup and a half", 240),
        (RICE, "three quarters of a cup", 120),
        (RICE, "2 tbsp", 20),
        (RICE, "1,5 kg", 1500),
        (RICE, "2 x 150g", 300),
        (MILK, "8 fl oz", 236.6),
        (MILK, "a pint", 473),
        (MILK, "a 330ml can", 330),
        (ALMONDS, "an ounce", 28.35),
        (ALMONDS, "an", 1.2),
        (ALMONDS, "10", 12),
        (ALMONDS, "some", 28),
    ],
)
def test_weigh(food: Food, amount: str, grams: float) -> None:
    assert weigh(food, amount) == pytest.approx(grams, abs=0.1)


@pytest.mark.parametrize(
    ("food", "amount"), [(EGG, "0"), (EGG, "-2"), (EGG, "50"), (EGG, "1/0"), (RICE, "5 kg"), (RICE, "3 parsecs")]
)
def test_odd_amounts(food: Food, amount: str) -> None:
    with pytest.raises(OddAmount):
        weigh(food, amount)


@pytest.mark.parametrize(
    ("phrase", "facts"),
    [
        ("210 calories, 20g protein", {"kcal": 210, "protein_g": 20}),
        ("protein goal to 150g", {"protein_g": 150}),
        ("2,200 kcal", {"kcal": 2200}),
        ("eighteen hundred", {"kcal": 1800}),
        ("880 kJ", {"kcal": 210.3}),
        ("30p 40c 10f", {"protein_g": 30, "carbs_g": 40, "fat_g": 10}),
        ("protein 20 fat 5", {"protein_g": 20, "fat_g": 5}),
        ("per 60 g", {"grams": 60}),
        ("per 100g protein 20g", {"grams": 100, "protein_g": 20}),
        ("fat 10g, saturated fat 3g, sugar 5g", {"fat_g": 10}),
    ],
)
def test_read_facts(phrase: str, facts: dict[str, float]) -> None:
    assert read_facts(phrase) == facts


@pytest.mark.parametrize("phrase", ["", "tasty", "-200 kcal", "90000 calories", "2000 g protein", "per 0 g"])
def test_unreadable_or_absurd_facts(phrase: str) -> None:
    with pytest.raises(FoodError):
        read_facts(phrase)


@quick
@given(st.integers(1, 2000), st.sampled_from(["{}g rice", "rice {} grams", "rice ({:,} g)", "{} g of rice"]))
def test_a_weight_is_read_wherever_it_stands(grams: int, form: str) -> None:
    assert read_helping(form.format(grams)).nutrients.kcal == pytest.approx(grams * 1.3)


@quick
@given(
    st.permutations([("kcal", "{} kcal"), ("protein_g", "protein {}g"), ("fat_g", "{} g of fat")]), st.integers(0, 500)
)
def test_facts_come_in_any_order(parts: list[tuple[str, str]], first: int) -> None:
    phrase = ", ".join(form.format(first + at) for at, (_, form) in enumerate(parts))
    assert read_facts(phrase) == {key: first + at for at, (key, _) in enumerate(parts)}


@quick
@given(PHRASES)
def test_any_phrase_gives_sane_figures_or_a_food_error(phrase: str) -> None:
    with suppress(FoodError):
        assert 0 < weigh(RICE, phrase) <= 2000
    with suppress(FoodError):
        assert 0 < read_helping(phrase).grams <= 6000
    with suppress(FoodError):
        assert all(0 <= value <= 10_000 for value in read_facts(phrase).values())
