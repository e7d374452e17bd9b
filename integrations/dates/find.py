"""Finds the unmistakable date words in free text."""

from integrations.dates.chart import Cell
from integrations.dates.grammar import GRAMMAR
from integrations.dates.resolve import ANY_DAY
from integrations.dates.values import Said
from integrations.dates.words import Token, tokenise

_LEADS = {"on", "at", "for", "from", "by", "starting", "around", "due"}
_JOINS = _LEADS | {"of", "the"}
_OPENERS = _LEADS | {"in", "until", "before", "after", "between", "since", "during", "through", "this", "last", "next"}
_ALSO_WORDS = {"may", "march", "mar", "april", "june", "august", "jan", "sun", "sat", "wed", "mon", "weds", "tomo"}
_ALSO_NOUNS = {"annual", "now", "just now", "hour", "a second", "one second", "a minute", "a day", "one day", "cob"}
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
        stop = next((stop for stop in stops if _certain(text, tokens, cells[i], i, stop, joined and done == i)), None)
        if stop is None:
            i += 1
            continue
        while i > done and tokens[i - 1].word in _LEADS:
            i -= 1
        runs.append((runs.pop()[0] if joined else i, stop))
        i = stop
    return [(tokens[first].start, tokens[stop - 1].stop) for first, stop in runs]


def _certain(text: str, tokens: list[Token], cell: Cell, i: int, stop: int, follows: bool) -> bool:
    """Whether a piece could only be a date, given the word before it and whether it directly follows another."""
    said, own = cell["PIECE"][stop], tokens[i:stop]
    typed = text[own[0].start : own[-1].stop].lower()
    before = tokens[i - 1].word if i else ""
    led = before in _LEADS or own[0].word in _OPENERS
    words = {token.word for token in own}
    numeric = all(t.meanings.keys() & {"NUM", "TO", "DATE"} or t.word in _OPENERS | {"and", "the"} for t in own)
    if not isinstance(said, Said):
        return not numeric and any(token.meanings.keys() & {"MONTH", "WD"} for token in own)
    if said == Said() or said.times or said.zone or said.skipped or said.needs_start:
        return follows
    if typed in _ALSO_NOUNS or typed in ("the week", "the month", "the year", "the last day", "this time"):
        return follows or (before == "for" and typed != "now")
    if len(own) == 1 and typed in _ALSO_WORDS:
        return follows or (led and before not in ("for", "from", "by"))
    if said == Said(part=said.part) or words & {"mornings", "nights", "evenings", "afternoons"} == words:
        if own[-1].word in _MEALS:
            return own[0].word in ("before", "after")
        return follows or (led and before != "for") or own[0].word in ("first", "end", "eod", "early", "late")
    if (said == Said(number=said.number) and not words & {"month", "eom"}) or (said.nth and not said.month):
        counted = stop < len(tokens) and tokens[stop].word in ("one", "floor", "time", "item", "slot", "option")
        return bool(said.freq) or ("the" in words and (follows or (led and not counted and typed[-3].isdigit())))
    if numeric:
        if "DATE" in own[0].meanings:
            return follows or led or said.year is not None
        counted = stop < len(tokens) and tokens[stop].word in ("kg", "lb", "lbs", "km", "k", "%", "reps", "miles")
        clock = own[0].word in ("at", "by", "until", "before", "after", "between", "from", "in")
        return not counted and (clock or (follows and len(own) > 1))
    return not (own[-1].word == "minutes" and typed[-1] == "m" and not led)  # "400m" is a distance
