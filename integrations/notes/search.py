"""Find notes by their words (FTS5) and by meaning (embeddings), and the line that answers a question."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from integrations.matching import key_words, stem, words
from integrations.notes.notebook import BULLET, HEADING, Heading, Note
from integrations.store import Store

Vector = NDArray[np.float32]
Embed = Callable[[str], Vector | None]  # None while there is no embedding model
RELATED, ANSWERS = 0.30, 0.45  # similarities at which a passage is on the subject, and is likely the answer
PASSAGE_LENGTH, MOST_PASSAGES = 400, 200
CATCH_UP_SECONDS = 0.3


@dataclass(frozen=True)
class Hit:
    note: Note
    line: str
    sure: bool  # it has all the words, or is very close in meaning
    literal: bool = False  # it has all the words


def lines_of(note: Note) -> list[str]:
    stripped = (BULLET.sub("", line, 1) if BULLET.match(line) else line for line in note.body.splitlines())
    return [line.strip() for line in stripped if line.strip()] or [note.title]


def passages_of(note: Note) -> list[str]:
    """A short note line by line, since each may be a fact of its own; a long one in runs of lines."""
    lines = lines_of(note)
    if len(lines) <= 12:
        return lines
    passages = [""]
    for line in lines:
        if len(passages[-1]) + len(line) > PASSAGE_LENGTH and passages[-1]:
            passages.append("")
        passages[-1] += f"{line}\n"
    return passages[:MOST_PASSAGES]


class NoteSearch:
    def __init__(self, store: Store, embed: Embed) -> None:
        self.store, self.embed = store, embed
        self._ids, self._vectors = np.empty(0, np.int64), np.empty((0, 0), np.float32)

    def as_typed(self, text: str, *, trashed: bool = False, limit: int = 200) -> list[Heading]:
        """Notes with every word of `text`, the last of which may be unfinished. Titles that match come first."""
        quoted = ['"' + word.replace('"', '""') + '"' for word in text.replace("\0", " ").split()[:20]]
        if not quoted:
            return []
        # Stemming hides a word from its own beginning: "runni" must still find "running", indexed as "run".
        last = quoted[-1][1:-1]
        shorter = [f'"{last[:-cut]}"' for cut in (1, 2, 3) if last.isalpha() and len(last) - cut >= 3]
        found: dict[str, Heading] = {}
        for column, ending in (("title", []), ("{title body tags}", []), ("{title body tags}", shorter)):
            query = " AND ".join([*quoted[:-1], f"({' OR '.join([f'{quoted[-1]}*', *ending])})"])
            rows = self.store.sql.execute(
                f"""SELECT {HEADING} FROM note_words CROSS JOIN notes ON number = note_words.rowid
                WHERE note_words MATCH ?1 AND trashed = ?2 AND instr(lower(notes.title || notes.body), ?3)
                ORDER BY note_words.rowid DESC LIMIT ?4""",
                [f"{column} : ({query})", trashed, last.lower() if ending else "", limit - len(found)],
            )
            found |= {row[0]: Heading._make(row) for row in rows}
        return list(found.values())

    def find(self, phrase: str, limit: int = 5) -> list[Hit]:
        """Notes with all the words or, when there are none, those closest in meaning."""
        terms = [self._spelled(word) for word in (key_words(phrase) or words(phrase))[:12]]
        if not terms:
            return []
        if notes := self._matching(" AND ".join(map(_either, terms)), limit):
            return [Hit(note, self._best_line(note, terms, phrase), True, True) for note in notes]
        similarity = self._similar(phrase, limit)
        partial = {note.id: note for note in self._matching(" OR ".join(map(_either, terms)), limit)}
        scored = []
        for id in {*similarity, *partial}:
            if (note := partial.get(id) or self.store.get(Note, id)) and not note.trashed:
                title = _overlap(note.title, terms)
                share = max(_overlap(f"{note.title} {line}", terms) for line in lines_of(note)) / len(terms)
                # A shared word is weak evidence ("code"), unless it is what the note is about.
                score = similarity.get(id, 0) + 0.12 * bool(title) if similarity else share * 0.7
                if score >= RELATED:
                    scored.append((score + 0.1 * share, score >= ANSWERS, note))
        scored.sort(key=lambda entry: -entry[0])
        return [Hit(note, self._best_line(note, terms, phrase), sure) for _, sure, note in scored[:limit]]

    def catch_up(self, seconds: float) -> bool:
        """Embed new and edited notes, latest first, for about this long. True if any are left."""
        deadline = time.monotonic() + seconds
        waiting = "number = (SELECT max(note) FROM unembedded)"
        while notes := self.store.select(Note, waiting):
            if time.monotonic() > deadline:
                return True
            note, rows = notes[0], []
            for passage in passages_of(note):
                if (vector := self.embed(f"{note.title}: {passage}")) is None:
                    return False
                rows.append((passage, vector.astype(np.float16).tobytes(), note.id))
            with self.store.transaction(durable=False):
                if self.store.select(Note, waiting) == notes:  # not edited or embedded elsewhere meanwhile
                    self.store.sql.executemany(
                        "INSERT INTO passages (note, text, vector) SELECT number, ?, ? FROM notes WHERE id = ?", rows
                    )
                    self.store.sql.execute("DELETE FROM unembedded WHERE note = (SELECT max(note) FROM unembedded)")
        return False

    def _matching(self, query: str, limit: int) -> list[Note]:
        rows = self.store.sql.execute(
            """SELECT id FROM note_words CROSS JOIN notes ON number = note_words.rowid
            WHERE note_words MATCH ? AND trashed = 0 ORDER BY bm25(note_words, 4, 1, 2) LIMIT ?""",
            [query, limit],
        )
        return [note for (id,) in rows.fetchall() if (note := self.store.get(Note, id))]

    def _spelled(self, word: str) -> str:
        """`word` or, if no note has it, the indexed word that is one slip away."""
        sql = self.store.sql
        known = sql.execute("SELECT 1 FROM note_words WHERE note_words MATCH ? LIMIT 1", [_either(word)]).fetchone()
        if known or len(word) < 6 or not word.isalpha():
            return word
        rows = sql.execute("SELECT term FROM note_vocabulary WHERE term >= ?1 AND term < ?1 || 'zz'", [word[:2]])
        near = process.extractOne(stem(word), [term for (term,) in rows], scorer=OSA.distance, score_cutoff=1)
        return near[0] if near else word

    def _similar(self, phrase: str, limit: int) -> dict[str, float]:
        if (asked := self.embed(phrase)) is None:
            return {}
        self.catch_up(CATCH_UP_SECONDS)
        latest = int(self._ids[-1]) if len(self._ids) else 0
        if rows := self.store.sql.execute("SELECT id, vector FROM passages WHERE id > ?", [latest]).fetchall():
            added = np.frombuffer(b"".join(row[1] for row in rows), np.float16).reshape(len(rows), -1)
            self._vectors = np.concatenate([self._vectors.reshape(-1, len(asked)), added], dtype=np.float32)
            self._ids = np.append(self._ids, [row[0] for row in rows])
        found: dict[str, float] = {}
        scores = self._vectors.reshape(-1, len(asked)) @ asked
        for row in np.argsort(-scores)[: 40 * limit]:  # some belong to versions since edited
            owner = self.store.sql.execute(
                "SELECT notes.id FROM passages JOIN notes ON number = note WHERE passages.id = ? AND trashed = 0",
                [int(self._ids[row])],
            ).fetchone()
            if owner and len(found) < limit:
                found.setdefault(owner[0], float(scores[row]))
        return found

    def _best_line(self, note: Note, terms: list[str], phrase: str) -> str:
        """The line with most of the words that the title lacks. A short note is quoted whole when none stands out."""
        lines = lines_of(note)
        rest = [term for term in terms if not _overlap(note.title, [term])]
        counts = [_overlap(line, rest) for line in lines]
        if any(counts):
            return "\n".join([line for line, count in zip(lines, counts, strict=True) if count == max(counts)][:3])
        if len(note.body) <= PASSAGE_LENGTH:
            return "\n".join(lines)
        stored = self.store.sql.execute(
            "SELECT text, vector FROM passages JOIN notes ON number = note WHERE notes.id = ?", [note.id]
        ).fetchall()
        if rest and stored and (asked := self.embed(phrase)) is not None:
            return str(max(stored, key=lambda row: float(np.frombuffer(row[1], np.float16) @ asked))[0]).strip()
        return "\n".join(lines[:3])


def _either(word: str) -> str:
    """An FTS5 term. Words hold no quotation marks, so they stay text."""
    return f'("{word}" OR "{stem(word)}")'


def _overlap(text: str, terms: list[str]) -> int:
    present = set(map(stem, words(text)))
    return sum(stem(term) in present or term in present for term in terms)
