import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.matching import match

NAMES = ["Stand-up", "1:1 with Ana", "Lunch with Ana", "Pay electricity bill", "Milk", "Mum's birthday", "Café run"]


@pytest.mark.parametrize(
    ("phrase", "sure"),
    [
        ("standup", ["Stand-up"]),
        ("my one on one", ["1:1 with Ana"]),
        ("meeting with Ana", ["1:1 with Ana", "Lunch with Ana"]),
        ("paid the electric bill", ["Pay electricity bill"]),
        ("electricty", ["Pay electricity bill"]),
        ("moms bday", ["Mum's birthday"]),
        ("cafe", ["Café run"]),
        ("silk", []),
        ("almond milk", []),
        ("lunch with Bea", []),
    ],
)
def test_match(phrase, sure):
    assert match(phrase, NAMES, str).sure == sure


@given(st.text(min_size=1, max_size=40))
def test_any_name_finds_itself(name):
    assert name in match(name, [*NAMES, name], str).sure
