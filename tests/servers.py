"""Real CalDAV servers and a real keyring, on this machine's loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

USER, PASSWORD = "user", "correct horse"


@contextmanager
def serve(name, folder, *more, scheme="http"):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder / "users").write_text(f"{USER}:{PASSWORD}\n")
    arguments = {
        "radicale": [
            *("--config", "", f"--server-hosts=127.0.0.1:{port}", f"--storage-filesystem-folder={folder / name}"),
            *("--auth-type=htpasswd", f"--auth-htpasswd-filename={folder / 'users'}", "--auth-delay=0"),
            "--auth-htpasswd-encryption=plain",
        ],
        "xandikos": ["-d", str(folder / name), "--autocreate", "-l", "127.0.0.1", "-p", str(port)],
    }[name]
    process = subprocess.Popen([sys.executable, "-m", name, *arguments, *more], stderr=subprocess.DEVNULL)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)) or process.poll() is not None:
                    break
            time.sleep(0.05)
        yield f"{scheme}://127.0.0.1:{port}/"
    finally:
        process.kill()
        process.wait()


@contextmanager
def gnome_keyring(folder):
    """The environment of a session with an unlocked keyring."""
    env = os.environ | {"HOME": str(folder), "XDG_DATA_HOME": str(folder / "share"), "XDG_RUNTIME_DIR": str(folder)}
    script = (
        "printf x | gnome-keyring-daemon --unlock --components=secrets >/dev/null; echo $DBUS_SESSION_BUS_ADDRESS; cat"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["dbus-run-session", "sh", "-c", script], env=env, text=True, **pipes) as session:
        yield {"DBUS_SESSION_BUS_ADDRESS": session.stdout.readline().strip()}
