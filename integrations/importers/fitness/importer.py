"""Tells fitness files apart by their content, reads each, and adds what is new once all are read."""

import json
import re
from collections.abc import Callable

from integrations.importers.batch import BadFile, Batch, Importer, Source
from integrations.importers.fitness.apple import read_apple
from integrations.importers.fitness.fitbit import is_fitbit, read_fitbit
from integrations.importers.fitness.haul import Haul
from integrations.importers.fitness.layouts import LAYOUTS
from integrations.importers.fitness.merge import merge
from integrations.importers.fitness.own import OWN_LAYOUTS
from integrations.importers.fitness.table import find_header, read_table
from integrations.importers.fitness.tracks import read_fit, read_gpx, read_tcx
from integrations.store import Record

Reader = Callable[[Haul], None]

_LAYOUTS = (*LAYOUTS, *OWN_LAYOUTS)
_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?(\w+)")
_APPLE = re.compile(r"""<!DOCTYPE HealthData|<HealthData\b|<(?:Record|Workout)\s[^<]*ype\s*=\s*["']HK""")
# Archives hold hundreds of files of no use here, which should be neither errors nor notes.
_ARCHIVE = re.compile(
    r"(?:^|/)(?:Takeout/Fitbit|MyFitbitData|Fitbit/(?:Global Export Data|\w[\w ]*_GoogleData)"
    r"|apple_health_export|electrocardiograms|clinical-records)/"
)


class FitnessImporter(Importer):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._records: list[Record] = []
        self._restored: set[str] = set()

    def recognises(self, source: Source) -> bool:
        return _reader(source) is not None

    def read(self, source: Source) -> None:
        haul = Haul(self.batch, source)
        (_reader(source) or _table)(haul)
        self._records += haul.records
        self._restored |= haul.restored
        self.batch.skipped.update(haul.skipped)
        self.batch.remarks += haul.remarks

    def finish(self) -> None:
        merge(self.batch, self._records, self._restored)


def _reader(source: Source) -> Reader | None:
    if source.head[8:12] == b".FIT":
        return read_fit
    head = source.head.decode(json.detect_encoding(source.head), "replace")
    name = source.name.lower()
    if head.lstrip().startswith("<") and not name.endswith((".md", ".markdown")):
        match = _ROOT.search(re.sub(r"(?s)<!--.*?-->", "", head))
        root = match[1] if match else ""
        if root == "gpx":
            return _unused if "workout-routes/" in name else read_gpx
        if root == "TrainingCenterDatabase":
            return read_tcx
        if root == "ClinicalDocument":
            return _unused
        if _APPLE.search(head):
            return read_apple
    if is_fitbit(head):
        return read_fitbit
    if not name.endswith((".md", ".markdown")) and _is_known_table(head, name):
        return _table
    if _ARCHIVE.search(source.name):
        return _unused
    return _table if name.endswith((".csv", ".tsv")) else None


def _is_known_table(head: str, name: str) -> bool:
    try:
        header = find_header(head, name, _LAYOUTS)
    except BadFile:
        return False
    return header.separator != "|"


def _table(haul: Haul) -> None:
    read_table(haul, _LAYOUTS)


def _unused(haul: Haul) -> None:
    haul.skipped["file with nothing more to take"] += 1
