import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from models.catalogue import Entry, File
from models.download import download
from models.protocol import ModelError

CONTENT = bytes(range(256)) * 2000
ENTRY = Entry("tiny", "", "a/b", "rev", (File("model.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest()),), "Q8_0")


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        manner, start = self.server.manners.pop(0), int(self.headers["Range"][6:-1])
        self.server.starts.append(start)
        body = {"whole": CONTENT, "corrupt": CONTENT[::-1]}.get(manner, CONTENT[start:])
        self.send_response({"whole": 200, "missing": 404}.get(manner, 206))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[: len(body) // 2], "missing": b""}.get(manner, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.starts = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("RETINUE_MODELS", str(tmp_path))
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("manners", "said", "resumes"),
    [
        (["cut", "fine"], "resumes where it stopped", True),
        (["cut", "whole"], "download failed", True),
        (["corrupt", "fine"], "arrived damaged", False),
        (["missing", "fine"], "HTTP 404", False),
    ],
)
def test_a_failed_download_says_why_and_the_next_completes(hub, manners, said, resumes):
    hub.manners, shares = list(manners), []
    with pytest.raises(ModelError, match=said):
        download(ENTRY, lambda _stage, _share: None)
    assert not (ENTRY.sources / "model.bin").exists()
    folder = download(ENTRY, lambda _stage, share: shares.append(share))
    assert ((folder / "model.bin").read_bytes(), shares[-1], hub.starts[1] > 0) == (CONTENT, 1, resumes)
