"""Finds the unmistakable date words in free text."""

from integrations.dates.chart import Cell
from integrations.dates.grammar import GRAMMAR
from integrations.dates.resolve import ANY_DAY
from integrations.dates.values import Said
from integrations.dates.words import Token, tokenise

_LEADS = {"on", "at", "for", "from", "by", "starting", "around", "due"}
_JOINS = _LEADS | {"of", "the"}
_OPENERS = _LEADS | {"in", "until", "before", "after", "between", "since", "during", "through", "this", "last", "next"}
_ALSO_WORDS = {"may", "march", "mar", "april", "june", "august", "jan", "sun", "sat", "wed", "mon", "weds", "second"}
_ALSO_NOUNS = {
    *("now", "just now", "from now", "this time", "hour", "a second", "a seconds", "a minute", "a day", "one day"),
    *("cob", "the week", "the month", "the year", "the last day", "mornings", "afternoons", "evenings", "nights"),
}
_AFTER_A_DATE = _OPENERS | {"and", "or", "with", "please", "instead", "is", "i", "then", "but", "so", "if"}
_MEASURES = {"kg", "kilos", "lb", "lbs", "pounds", "km", "k", "miles", "%", "reps", "hundred", "kcal", "calories"}
_MEALS = {"breakfast", "lunch", "dinner"}


def find_dates(text: str) -> list[tuple[int, int]]:
    """Character spans of the longest runs of date and time words, with their prepositions."""
    tokens = tokenise(text)
    cells = GRAMMAR.chart(tokens, ANY_DAY)
    runs: list[tuple[int, int]] = []
    i = 0
    while i < len(tokens):
        done = runs[-1][1] if runs else 0
        gap = text[tokens[done - 1].stop : tokens[i].start] if runs else "."
        joined = all(token.word in _JOINS for token in tokens[done:i]) and not set(gap) & set(".!?\n")
        stops = sorted(cells[i].get("PIECE", ()), reverse=True)
        stop = next((stop for stop in stops if _certain(text, tokens, cells, i, stop, joined and done == i)), None)
        if stop is None:
            i += 1
            continue
        while i > done and tokens[i - 1].word in _LEADS:
            i -= 1
        runs.append((runs.pop()[0] if joined else i, stop))
        i = stop
    return [(tokens[first].start, tokens[stop - 1].stop) for first, stop in runs]


def split_date(text: str) -> tuple[str, str]:
    """A title, and the date words that it begins or ends with: "the bins, tomorrow at 7"."""
    edges = [(start, end) for start, end in find_dates(text[:600]) if (start == 0) != (end == len(text))]
    start, end = edges[-1] if edges else (0, 0)
    return (text[:start] + text[end:]).strip(" ,"), text[start:end]


def _certain(text: str, tokens: list[Token], cells: list[Cell], i: int, stop: int, follows: bool) -> bool:
    """Whether a piece could only be a date, given its neighbours and whether it directly follows another."""
    said, own = cells[i]["PIECE"][stop], tokens[i:stop]
    typed = text[own[0].start : own[-1].stop].lower()
    words = [token.word for token in own]
    before = tokens[i - 1].word if i else ""
    after = tokens[stop] if stop < len(tokens) and not text[own[-1].stop : tokens[stop].start].strip() else None
    led = before in _LEADS or words[0] in _OPENERS
    numeric = all(t.meanings.keys() & {"NUM", "TO", "DATE"} or t.word in _OPENERS | {"and", "the"} for t in own)
    if not isinstance(said, Said):
        return not numeric and any(token.meanings.keys() & {"MONTH", "WD"} for token in own)
    if said == Said() or said.times or said.zone or said.skipped or said.needs_start or said.numbers:
        return follows or bool(said.freq)
    if " ".join(words).removesuffix(" on") in _ALSO_NOUNS or typed == "annual":
        return follows
    if _ALSO_WORDS.issuperset(typed.split()):
        timed = "WD" in own[0].meanings and cells[stop].keys() & {"CLOCK", "PART"} and "SPELLED" not in cells[stop]
        return follows or bool(timed) or (led and before not in ("for", "from", "by"))
    if said.part and said == Said(part=said.part):
        if words[-1] in _MEALS:
            return words[0] in ("before", "after")
        return follows or (led and before != "for") or words[0] in ("first", "end", "eod", "early", "late")
    if said == Said(number=said.number, nth=said.nth, weekday=said.weekday if said.nth else None):
        if {"month", "eom"} & set(words):
            return True
        # "The 3rd floor" and "the second one" go on to name what they count.
        counts = bool(after and after.word not in _AFTER_A_DATE and after.meanings.keys() & {"WORD", "SPELLED"})
        if after and before == "on":
            counts = after.word in ("floor", "one", "line", "list", "page", "try", "set", "item")
        return not numeric and not counts and (follows or ((led or words[0] == "the") and typed[-3:-2].isdigit()))
    if numeric:
        if "DATE" in own[0].meanings:
            return follows or led or said.year is not None
        clock = words[0] in ("at", "by", "until", "before", "after", "between", "from", "in")
        exact = len(own) > 1 or "HM" in own[0].meanings
        return not (after and after.word in _MEASURES) and (clock or (follows and exact))
    return not (words[-1] == "minutes" and typed[-1] == "m" and not led)  # "400m" is a distance
