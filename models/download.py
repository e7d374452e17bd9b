"""Fetch a model's source files from huggingface.co: resumed, and checked against their pinned digests."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import httpx

from models.catalogue import Entry, File
from models.protocol import ModelError

Progress = Callable[[str, float], None]  # what is going on, and how much of that is done; it may raise to cancel


def is_intact(path: Path, file: File) -> bool:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def download(entry: Entry, progress: Progress) -> Path:
    """The folder with all of the entry's files."""
    entry.sources.mkdir(parents=True, exist_ok=True)
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    done = 0

    def report(received: int) -> None:
        progress("Downloading", (done + received) / entry.download_size)

    for file in entry.files:
        target = entry.sources / file.name
        if not (target.exists() and is_intact(target, file)):
            partial = target.with_suffix(".part")
            _fetch(f"{hub}/{entry.repository}/resolve/{entry.revision}/{file.name}", partial, file.size, report)
            if not is_intact(partial, file):
                partial.unlink()
                raise ModelError(f"The download of {file.name} arrived damaged and was discarded. Please try again.")
            partial.replace(target)
        done += file.size
    return entry.sources


def _fetch(url: str, partial: Path, size: int, report: Callable[[int], None]) -> None:
    with partial.open("ab") as out:
        if out.tell() >= size:
            return
        headers = {"Range": f"bytes={out.tell()}-", "Accept-Encoding": "identity"}
        try:
            with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=120) as response:
                response.raise_for_status()
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    out.seek(out.truncate(0))
                for chunk in response.iter_bytes(1 << 16):
                    out.write(chunk)
                    if out.tell() > size:
                        break
                    report(out.tell())
        except httpx.HTTPError as error:
            cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else error
            raise ModelError(
                f"The model download failed ({cause}). Check the connection and try again: it resumes where it stopped."
            ) from error
