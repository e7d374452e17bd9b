"""Two devices and a server that drops replies, refuses, forgets tokens, and sees syncs killed half-way."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import count
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from integrations.calendar.events import Event
from integrations.clock import Clock
from integrations.sync import choices
from integrations.sync.accounts import sync_account
from integrations.sync.engine import Tally
from integrations.sync.remote import Folder, Listing, Refused, Stale, SyncError
from integrations.userdata import UserData
from tests.support import ZONE, at


class Killed(BaseException):
    pass


class Server:
    """`faults` holds one entry for each coming request."""

    def __init__(self):
        self.items, self.log, self.faults = {}, [], []

    def _answer(self, work):
        fault = self.faults.pop(0) if self.faults else ""
        if fault in ("429", "500", "killed before"):
            raise {"429": SyncError("busy"), "500": Refused("500"), "killed before": Killed()}[fault]
        result = work(fault)
        if fault in ("dropped", "killed after"):
            raise SyncError("no reply") if fault == "dropped" else Killed()
        return result

    def folders(self):
        return self._answer(lambda _: [Folder("http://127.0.0.1/c/", "Shared", tag=f"t{len(self.log)}")])

    def listing(self, url, token):
        def work(fault):
            complete = not token or fault == "expired"
            hrefs = self.items if complete else self.log[int(token) :]
            return Listing({href: self.items.get(href, (None,))[0] for href in hrefs}, str(len(self.log)), complete)

        return self._answer(work)

    def fetch(self, url, hrefs):
        return self._answer(lambda _: {href: self.items[href] for href in hrefs if href in self.items})

    def put(self, url, href, body, etag):
        def work(fault):
            if fault == "412" or self.items.get(href, (None,))[0] != etag:
                raise Stale("412")
            self.log.append(href)
            self.items[href] = (f"e{len(self.log)}", body.decode().replace("-//Retinue//", "-//Server//"))
            return None if fault == "no etag" else self.items[href][0]

        return self._answer(work)

    def delete(self, url, href, etag):
        def work(fault):
            if fault == "412" or self.items.get(href, (etag,))[0] != etag:
                raise Stale("412")
            self.log.append(href)
            self.items.pop(href, None)

        return self._answer(work)


DEVICE, PICK = st.integers(0, 1), st.integers(0, 2)
FAULTS = st.sampled_from(
    ["", "", "", "dropped", "412", "429", "500", "expired", "no etag", "killed before", "killed after"]
)


class TwoDevices(RuleBasedStateMachine):
    """Every value written is unique. It may only vanish where a user saw it, and then replaced or deleted it."""

    def __init__(self):
        super().__init__()
        self.folder, self.server, self.numbers = tempfile.TemporaryDirectory(), Server(), count()
        self.devices = [UserData(Path(self.folder.name, name), Clock(at(10, 9), ZONE)) for name in "ab"]
        self.written, self.overruled = set(), set()
        for number, device in enumerate(self.devices):
            device.store.sql.execute("INSERT INTO accounts VALUES ('account', '', '', '', '', '')")
            self.sync(number, [])
        self.create(0)
        self.sync(0, [])
        self.sync(1, [])

    def events(self, device):
        return self.devices[device].events.between(at(1, 0), at(30, 0))

    def value(self):
        self.written.add(value := f"v{next(self.numbers)}")
        return value

    @rule(device=DEVICE)
    def create(self, device):
        data, start = self.devices[device], at(2, 0) + timedelta(hours=next(self.numbers))
        draft = Event(self.value(), data.events.calendars.exact("Shared"), start, start, self.value())
        data.store.commit(data.editor.create(draft)[0], "")

    @rule(device=DEVICE, pick=PICK, field=st.sampled_from(["title", "place"]))
    def edit(self, device, pick, field):
        for old in self.events(device)[pick : pick + 1]:
            self.overruled.add(getattr(old, field))
            data = self.devices[device]
            data.store.commit(data.editor.edit(old, replace(old, **{field: self.value()}), "all")[0], "")

    @rule(device=DEVICE, pick=PICK)
    def delete(self, device, pick):
        for old in self.events(device)[pick : pick + 1]:
            self.overruled |= {old.title, old.place}
            self.devices[device].store.commit(self.devices[device].editor.delete([old], "all"), "")

    @rule(device=DEVICE, faults=st.lists(FAULTS, max_size=6))
    def sync(self, device, faults):
        self.server.faults = list(faults)
        with suppress(SyncError, Killed):
            sync_account(self.devices[device].store, "account", self.server, Tally())

    @rule(device=DEVICE, mine=st.booleans())
    def choose(self, device, mine):
        store = self.devices[device].store
        for clash in choices.clashes(store):
            self.overruled |= {theirs if mine else ours for _, ours, theirs in clash.versions()}
            choices.settle(store, clash, keep_mine=mine)
        for link in choices.halted(store):
            choices.resume(store, link, keep_mine=True)

    def teardown(self):
        for device in (0, 1) * 4:
            self.sync(device, [])
            self.choose(device, True)
        first, second = ([(one.start, one.title, one.place) for one in self.events(device)] for device in (0, 1))
        assert first == second
        assert len({start for start, *_ in first}) == len(first) == len(self.server.items)
        assert self.written - self.overruled <= {value for _, *values in first for value in values}
        for device in self.devices:
            device.close()
        self.folder.cleanup()


TestTwoDevices = TwoDevices.TestCase
TestTwoDevices.settings = settings(max_examples=60, stateful_step_count=30)
