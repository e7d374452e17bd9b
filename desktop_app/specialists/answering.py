"""Carry on from a question or a waiting approval, whether the user typed the answer or clicked it."""

import re
from typing import Any

from desktop_app.chat.runs import Entry
from desktop_app.specialists import timing
from desktop_app.specialists.desk import Desk
from desktop_app.specialists.pointing import is_plural, moment_of, pointed
from desktop_app.swarm import Option, Proposal, Question, Redirect, Reply, Returned
from integrations.clock import day_of
from integrations.dates import DateError
from integrations.matching import match

_LISTS = {"when", "to", "on", "title", "event", "amount", "food", "facts", "part"}
_SCOPE_WORDS = {
    "following": r"follow|future|from now|onward|rest\b",
    "all": r"\ball\b|series|every|whole",
    "one": r"\b(this|next|just|only|once)\b",
}


def verdict(entry: Entry, approved: bool) -> Proposal | Reply:
    """The result that settles a waiting approval."""
    assert isinstance(entry.result, Proposal)
    if approved:
        return entry.result.model_copy(update={"needs_approval": False, "settles": entry.id})
    cards = [card.model_copy(update={"gone": False}) for card in entry.cards if not card.before]
    return Reply(text="Left as it was.", cards=cards, settles=entry.id)


def resumed(asked: Returned, added: dict[str, Any]) -> Redirect:
    """The call that asked, with the answer. Words for the field that was asked about join those already given."""
    assert isinstance(asked.result, Question)
    arguments, field = asked.result.arguments, asked.result.field
    if isinstance(added.get(field), list):
        added = added | {field: [*arguments.get(field, []), *added[field]]}
    return Redirect(agent=asked.agent, tool=asked.tool, arguments=arguments | added, note="With your answer")


def answered(desk: Desk, asked: Returned, text: str) -> list[Redirect]:
    """The calls that `text` leads to; none if it does not answer the question."""
    question = asked.result
    assert isinstance(question, Question)
    if question.field:
        named = [option for option in question.options if option.card.title.casefold() in text.casefold()]
        value = [text] if question.field in _LISTS and (asked.agent, asked.tool) != ("nutrition", "fix") else text
        return [resumed(asked, named[0].arguments if named else {question.field: value})]
    chosen = _chosen(desk, list(question.options), text)
    return [resumed(asked, option.arguments) for option in chosen] if len(chosen) == 1 or is_plural(text) else []


def _chosen(desk: Desk, options: list[Option], text: str) -> list[Option]:
    if all("scope" in option.arguments for option in options):
        scope = next((scope for scope, words in _SCOPE_WORDS.items() if re.search(words, text, re.I)), None)
        if scope:
            return [option for option in options if option.arguments["scope"] == scope]
    if picked := pointed(text, options):
        return picked
    if found := match(text, options, lambda option: option.card.title, lambda option: option.card.detail).sure:
        return found
    try:
        when = timing.parse(desk, [re.sub(r"\b(the one|one$|that's|which is)", "", text, flags=re.I)])
    except DateError:
        return match(text, options, lambda option: option.card.title).near
    span = timing.period(desk, when)
    dated = [(option, moment_of(desk, option.card.at)) for option in options if option.card.at]
    local = desk.data.clock.local
    return [
        option
        for option, at in dated
        if (not when.day or span.first_day <= day_of(at) <= span.last_day)
        and (not span.instant or local(at).hour % 12 == span.start.hour % 12)
        and (not when.part or when.part[0] <= local(at).time() < when.part[1])
    ]
