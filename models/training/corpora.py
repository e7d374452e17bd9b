"""Relabel public, people-written corpora with Retinue's tools. docs/model.md credits them.

The patterns here sort corpus rows for training and measuring; no request is ever routed by them.
"""

import gzip
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from models.training.labels import Example, Label, Segment

Row = dict[str, Any]
Span = tuple[int, int, str]
FindDates = Callable[[str], list[tuple[int, int]]]

REMINDING = re.compile(r"remind|remaind|alert|notif|forget|remember|alarm|to.?do|\btasks?\b", re.I)
OFF_TOPIC = re.compile(
    r"play_|weather|news|qa_|email|social|transport|iot|audio|music|takeaway|datetime|general_joke|recommendation"
    r"|translate|transfer|definition|fun_fact|flip_coin|next_song|uber|calculator|roll_dice|make_call|exchange_rate"
    r"|smart_home|book_hotel|book_flight|directions|spelling|traffic|^text$|^order$|restaurant_re|tell_joke|^oos"
    r"|send_message|get_event$|estimated|get_distance",
    re.I,
)
PLAIN = {
    "greeting": "coordinator.greet",
    "general_greet": "coordinator.greet",
    "thank_you": "coordinator.thanks",
    "goodbye": "coordinator.thanks",
    "what_can_i_ask_you": "coordinator.help",
    "calories": "nutrition.search",
    "shopping_list": "reminders.",
    "todo_list": "reminders.",
    "shopping_list_update": "reminders.",
    "todo_list_update": "reminders.",
    "reminder_update": "reminders.add",
    "meeting_schedule": "calendar.",
    "calendar": "calendar.",
    "calendar_update": "calendar.",
    "lists_query": "reminders.",
    "lists_remove": "reminders.",
    "lists_createoradd": "reminders.",
}


def rows(folder: Path, name: str) -> Iterator[Row]:
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        yield from map(json.loads, lines)


def _route(name: str, text: str) -> Example:
    agent, tool = name.split(".")
    return Example((Label(agent, tool),), (Segment(text),), route_only=agent != "coordinator")


def _marked(name: str, text: str, spans: list[Span]) -> Example | None:
    segments, done = [], 0
    for start, end, key in sorted(spans):
        skipped = re.match(
            r"(?:for|to) (?!\S+ (?:hour|min|day|week))" if key in ("when", "on", "to") else r"(?:my|the|an?) ",
            text[start:end],
            re.I,
        )
        start += skipped.end() if skipped else 0
        if start < done:
            return None
        segments += [Segment(text[done:start]), Segment(text[start:end], key)]
        done = end
    agent, tool = name.split(".")
    return Example((Label(agent, tool),), (*segments, Segment(text[done:])))


def by_intent(row: Row) -> Example | None:
    """MASSIVE, CLINC150 and TOPv2's other domains, whose slots do not match Retinue's arguments."""
    text, intent = row.get("typed") or row["text"], row["intent"]
    if intent in ("lists_createoradd", "shopping_list_update") and re.search(
        r"^(please )?(add|put) .* (to|on) ", text, re.I
    ):
        return _route("reminders.add", text)
    if intent in PLAIN:
        return _route(PLAIN[intent], text)
    if OFF_TOPIC.search(intent):
        return None if re.search(r"calendar|remind|schedul|\blist|\bnote|\bmy\b", text, re.I) else _decline(text)
    if intent.startswith("calendar_") and len(text.split()) > 2:
        reminder, event = bool(REMINDING.search(text)), bool(re.search(r"calend|schedul", text, re.I))
        if reminder and not event:
            return _route("reminders.add" if intent == "calendar_set" else "reminders.", text)
        if not reminder:
            return _route("calendar.create" if intent == "calendar_set" else "calendar.", text)
    return None


def _decline(text: str) -> Example:
    return _route("coordinator.decline", text)


def _tree(row: Row) -> list[tuple[tuple[str, ...], int, int]]:
    """Each slot of a TOPv2 parse: its path of slot names, and its place in the text."""
    found, stack, at, text = [], [], 0, row["text"].lower()
    for token in row["parse"].split():
        if token.startswith("["):
            stack.append((token[4:] if token.startswith("[SL:") else "", len(text) - len(text[at:].lstrip())))
        elif token == "]":
            path = tuple(name for name, _ in stack if name)
            name, start = stack.pop()
            if name:
                found.append((path, start, at))
        else:
            at = text.index(token.lower(), at) + len(token)
    return found


def topv2(row: Row) -> Example | None:
    try:
        slots = _tree(row)
    except ValueError:
        return None
    text, intent = row["text"], row["intent"]
    top = [(path[0], start, end) for path, start, end in slots if len(path) == 1]
    if any(name == "PERSON_REMINDED" and text[a:b].lower() not in ("me", "my", "i") for name, a, b in top):
        return None
    todos = [(start, end) for name, start, end in top if name == "TODO"]
    dates = [(start, end) for name, start, end in top if name in ("DATE_TIME", "RECURRING_DATE_TIME")]
    new = [(start, end, "to") for name, start, end in top if name.endswith("DATE_TIME_NEW")]
    inner = [(start, end) for path, start, end in slots if path[0] == "TODO" and path[1:] == ("DATE_TIME",)]
    if len(todos) > 1 or (dates and inner) or len(inner) > 1:
        return None
    if intent == "CREATE_REMINDER":
        name, key = "add", "when"
    elif intent == "DELETE_REMINDER":
        whole = not todos and re.search(r"\ball\b|reminders", text, re.I)
        name, key = ("clear", "when") if whole else ("delete", "on")
    elif intent.startswith("GET_REMINDER"):
        name, key = ("find", "") if todos else ("show", "when")
    elif intent == "UPDATE_REMINDER_DATE_TIME" and new:
        name, key = "change", "on"
    else:
        return None
    if any(re.search(r"earlier|later|\bback\b|\bup\b|\bby\b", text[start:end]) for start, end, _ in new):
        return _route("reminders.change", text)
    spans = [(start, end, key) for start, end in dates + inner if key] + new
    for start, end in todos:
        cut, resume = inner[0] if inner else (end, end)
        before = re.sub(r"(?:\s+(?:is|for|on|at))*[\s,]*$", "", text[start:cut])
        after = re.sub(r"^(?:'s)?[\s,]*", "", text[resume:end])
        if before:
            spans.append((start, start + len(before), "title"))
        if after and (name == "add" or not before):
            spans.append((end - len(after), end, "about" if before else "title"))
    return _marked(f"reminders.{name}", text, spans)


def smcalflow(row: Row, find_dates: FindDates) -> Example | None:
    text, intent, program = row["text"], row["intent"], row["lispress"]
    if REMINDING.search(text) or re.search(r"refer|Revise|Choose|\(do|Manager|Team|Response[ST]|Weather", program):
        return None
    dates, slots = find_dates(text), row["slots"]
    names: list[Span] = []
    for slot in slots:
        if slot["name"] != "person":
            if (start := text.lower().find(slot["text"].lower())) < 0:
                return None
            names.append((start, start + len(slot["text"]), slot["name"]))
    if people := [re.escape(slot["text"]) for slot in slots if slot["name"] == "person"]:
        person = f"(?:{'|'.join(people)})"
        kind = "" if any(key == "subject" for *_, key in names) else r"(?:(?:meeting|meet|appointment|call) )?"
        company = re.search(rf"\b{kind}with {person}(?:(?:,| and|, and) {person})*\b", text, re.I)
        if not company or len(re.findall(person, company[0], re.I)) != len(people):
            return None
        names.append((*company.span(), "subject"))
    names.sort()
    for index in reversed(range(1, len(names))):
        (start, gap, first), (resume, end, second) = names[index - 1 : index + 1]
        if first == second == "subject" and not text[gap:resume].strip():
            names[index - 1 : index + 1] = [(start, end, "subject")]
    spans = [*names, *((start, end, "date") for start, end in dates)]
    rest = "".join(c for at, c in enumerate(text) if not any(start <= at < end for start, end, _ in spans))
    if re.search(
        r"\d|\b(after|before|follow\w+|until|all|every|free|open|availab\w+|hours?|weeks?|days?|who|invite)\b", rest
    ):
        return None
    if intent == "create_event" and names and dates:
        name, keys = "create", {"subject": "title", "location": "place", "date": "when"}
    elif intent == "delete_event" and names:
        name, keys = "delete", {"subject": "event", "date": "on"}
    elif intent == "query_event" and names:
        name, keys = "find", {"subject": "event", "date": "when"}
    elif intent == "query_event" and dates and not re.search(r"Num(?:ber)?[AP]M|HourMinute|Noon|FindNum|Last", program):
        name, keys = "agenda", {"date": "when"}
    else:
        return _route("calendar.change", text) if intent == "update_event" and "attendees" not in program else None
    if any(key not in keys for *_, key in spans) or (name == "find" and re.search(r"\b(was|did|last)\b", rest)):
        return None
    return _marked(f"calendar.{name}", text, [(start, end, keys[key]) for start, end, key in spans])


def groups(folder: Path, find_dates: FindDates) -> dict[str, list[Example]]:
    """The usable training rows, by corpus and tool."""
    readers: dict[str, Callable[[Row], Example | None]] = {
        "massive": by_intent,
        "clinc150": by_intent,
        "topv2_other": by_intent,
        "topv2_reminder": topv2,
        "smcalflow": lambda row: smcalflow(row, find_dates),
    }
    found: dict[str, list[Example]] = {}
    for name, read in readers.items():
        for example in filter(None, map(read, rows(folder, f"{name}.train"))):
            if any(part.key in ("title", "event") and find_dates(part.text) for part in example.segments):
                continue
            found.setdefault(f"{name} {example.labels[0].name}", []).append(example)
    return found
