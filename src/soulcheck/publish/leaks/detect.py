"""The one detector, which the scrubber and the gate share."""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from soulcheck.publish.leaks.addresses import find_addresses, is_public
from soulcheck.publish.leaks.credentials import find_credentials
from soulcheck.publish.leaks.names import Names
from soulcheck.publish.leaks.paths import find_paths
from soulcheck.publish.leaks.readings import readings
from soulcheck.publish.leaks.spans import MARKER, LeakSpan, merged

if TYPE_CHECKING:
    from soulcheck.store.history import History

_MARKER = re.compile(MARKER)
_GENERIC = {
    *("api", "app", "chat", "data", "dev", "gateway", "home", "host", "inference", "judge", "llm", "local"),
    *("localhost", "main", "model", "models", "ollama", "proxy", "server", "test", "web", "work", "www"),
}


class Detector:
    """Finds what would identify a person or their infrastructure."""

    def __init__(self, machines: Collection[str] = (), terms: Collection[str] = ()) -> None:
        self._names = (Names("machine", machines), Names("term", terms))
        self._cached = lru_cache(maxsize=65_536)(self._find)

    def find(self, text: str) -> list[LeakSpan]:
        """Return the leaks in order and without overlaps. An escaped identifier is found where it is written."""
        return list(self._cached(text))

    def _find(self, text: str) -> list[LeakSpan]:
        return merged(reading.as_written(span) for reading in readings(text) for span in self._spans(reading.text))

    def _spans(self, text: str) -> Iterator[LeakSpan]:
        # A marker is never a finding, even where the user's term is "host" or "redacted".
        text = _MARKER.sub(lambda marker: "\0" * len(marker[0]), text)
        yield from find_credentials(text)
        yield from find_paths(text)
        yield from find_addresses(text)
        for names in self._names:
            yield from names.find(text)


def machine_names(history: "History") -> set[str]:
    """The machines that a store knows: those that ran its specs, their ssh hosts and their private servers."""
    rows = history.query("select machine from runs union select machine from identity_status")
    hosts = {_host_of(row["machine"] or "") for row in rows}
    for row in history.query("select distinct spec from stored.scorings where spec is not null"):
        hosts.update(_spec_hosts(json.loads(row["spec"])))
    short = {host.partition(".")[0] for host in hosts if not re.fullmatch(r"[\d.]+|.*:.*", host)}
    return (hosts | {name for name in short if len(name) > 2 and name not in _GENERIC}) - {"", "localhost"}


def _spec_hosts(node: object, key: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _spec_hosts(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _spec_hosts(value)
    elif isinstance(node, str) and key in ("host", "api_base", "url"):
        host = _host_of(node)
        if key == "host" or not (is_public(host) or host in _GENERIC):
            yield host


def _host_of(address: str) -> str:
    """The host in a URL or an ssh destination."""
    bare = address.rpartition("@")[2].lower()
    if "/" not in address and "[" not in bare and bare.count(":") > 1:
        return bare
    try:
        return (urlsplit(address if "://" in address else f"//{address}").hostname or "").rstrip(".")
    except ValueError:
        return bare
