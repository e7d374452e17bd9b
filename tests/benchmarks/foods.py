"""How often the first match is right for the model-written lists of foods, and how long a search takes."""

import statistics
import time
from pathlib import Path

from integrations.foods import Food, search


def is_right(food: Food, needed: str, barred: str, kcal: str) -> bool:
    name = food.name.lower()
    least, most = map(float, kcal.split("-"))
    return (
        all(any(choice in name for choice in word.split("|")) for word in needed.split())
        and not any(word in name for word in barred.split())
        and least <= food.per_100g.kcal <= most
    )


def report(path: Path) -> None:
    cases = [line.split(";") for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    right, times = 0, []
    for typed, *label in cases:
        started = time.perf_counter()
        found = search(typed)
        times.append((time.perf_counter() - started) * 1000)
        if found and is_right(found[0], *label):
            right += 1
        else:
            print(
                f"  {typed.strip()}: " + (f"{found[0].name}, {found[0].per_100g.kcal:g} kcal" if found else "nothing")
            )
    print(f"{path.stem}: {right}/{len(cases)}, median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


if __name__ == "__main__":
    for path in sorted(Path(__file__).parent.glob("foods_*.txt")):
        report(path)
