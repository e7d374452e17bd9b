import keyring
import pytest
from keyring.backend import KeyringBackend

from tests.servers import serve


class Memory(KeyringBackend):
    priority = 1

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get(username)

    def set_password(self, service, username, password):
        self.secrets[username] = password

    def delete_password(self, service, username):
        self.secrets.pop(username, None)


@pytest.fixture(autouse=True)
def secrets():
    keyring.set_keyring(backend := Memory())
    return backend.secrets


@pytest.fixture(params=["radicale", "xandikos"])
def server(request, tmp_path):
    with serve(request.param, tmp_path) as url:
        yield url
