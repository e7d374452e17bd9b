"""Evernote's export format, as Markdown notes."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from lxml import etree, html
from markdownify import markdownify

from integrations.importers.batch import BadFile
from integrations.notes.notebook import LARGEST_NOTE, Note, title_from
from integrations.store import stable_id

_UNREADABLE = {"en-media": "attachments", "img": "images", "en-crypt": "encrypted sections"}


def read_enex(content: BinaryIO, now: datetime, lost: Counter[str]) -> Iterator[Note]:
    """The notes, one at a time, counting in `lost` what Markdown cannot hold."""
    for _, element in etree.iterparse(content, tag="note", resolve_entities=False, no_network=True, huge_tree=True):
        tasks = [
            f"- [{'x' if task.findtext('taskStatus') == 'completed' else ' '}] {task.findtext('title')}"
            for task in element.iterfind("task")
        ]
        body = "\n".join(filter(None, [_markdown(element.findtext("content") or "", lost), *tasks])) + "\n"
        if len(body) > LARGEST_NOTE:
            raise BadFile(f"A note in it has more than {LARGEST_NOTE:,} characters.")
        lost["reminder times"] += len(
            element.findall("note-attributes/reminder-time") + element.findall("task/dueDate")
        )
        created, updated = (element.findtext(name) for name in ("created", "updated"))
        title = (element.findtext("title") or "").strip() or title_from(body)
        yield Note(
            id=stable_id("evernote", title, created or body),
            title=title,
            body=body,
            tags=",".join((tag.text or "").replace(",", " ") for tag in element.iterfind("tag")),
            created=datetime.fromisoformat(created) if created else now,
            modified=datetime.fromisoformat(updated or created) if updated or created else now,
        )
        element.clear()


def _markdown(enml: str, lost: Counter[str]) -> str:
    if not (inner := re.sub(r"<\?xml.*?\?>|<!DOCTYPE.*?>", "", enml, flags=re.S).strip()):
        return ""
    root: Any = html.fromstring(inner)
    for node in list(root.iter(etree.Element)):
        style = node.get("style", "").replace(" ", "")
        if "--en-task-group:true" in style:  # a placeholder; the tasks themselves follow the content
            node.drop_tree()
        elif "--en-codeblock:true" in style:
            node.text, node.tag = "\n".join(child.text_content() for child in node) or node.text, "pre"
            del node[:]
        elif node.tag in _UNREADABLE:
            lost[_UNREADABLE[node.tag]] += 1
            node.text, node.tag = (
                f"({_UNREADABLE[node.tag][:-1]} not imported) " + (node.tag != "en-crypt") * (node.text or ""),
                "span",
            )
        elif node.tag == "en-todo":
            dash = "" if next(node.iterancestors("li"), None) is not None else "- "
            node.text = f"{dash}[{'x' if node.get('checked') == 'true' else ' '}] {node.text or ''}"
        elif node.tag == "li":
            for line in node.findall("div"):
                line.tag = "span"
            if "--en-checked" in style:
                node.text = f"[{'x' if '--en-checked:true' in style else ' '}] {node.text or ''}"
        elif node.tag in ("ul", "ol") and (item := node.getprevious()) is not None and item.tag == "li":
            item.append(node)  # Evernote puts a nested list beside its item rather than in it
    text = markdownify(
        html.tostring(root, encoding="unicode"), bullets="-", heading_style="ATX", escape_underscores=False
    )
    return re.sub(
        r"(?m)^(- \[.\] .*)\n\n(?=- \[)", r"\1\n", re.sub(r"\] +", "] ", re.sub(r"\n\s*\n", "\n\n", text))
    ).strip()
