"""IP addresses that are not globally routable, internal host names and e-mail addresses."""

import ipaddress
import re
from collections.abc import Iterator

from soulcheck.publish.leaks.spans import LeakSpan

# Boundaries are ASCII throughout, since a Korean particle follows a name with no space.
_PORT = r"(?::\d{1,5}(?!\d))?"
_IPV4 = re.compile(rf"(?<!\d)(?<!\d\.)(\d{{1,3}}(?:\.\d{{1,3}}){{3}})(?!\.?\d)(/\d\d?(?!\d))?{_PORT}", re.ASCII)
_VERSION_LEAD = re.compile(
    r"(?:(?<![a-z])v|[\w\]][=~]="
    r"|(?:\b(?:version|ver\.?|release|build|firmware|macos|section)|버전[은이]?)(?: is)?[ :=`\"'*]{0,4})\Z",
    re.ASCII | re.IGNORECASE,
)
_IPV6 = re.compile(
    r"(?<![a-z0-9])(?=[0-9a-f]{1,4}:|::)([0-9a-f:]{2,39}+(?:(?:\.\d{1,3}){3})?)(?![a-z0-9])(?:%[\w-]++)?(?:/\d{1,3})?",
    re.ASCII | re.IGNORECASE,
)
_BRACKET_END = re.compile(rf"\]{_PORT}")

_NAME = r"[a-z0-9][a-z0-9_-]*+(?>(?:\.[a-z0-9][a-z0-9_-]*+)*)"
_DOTTED = re.compile(rf"(?<![a-z0-9])({_NAME}){_PORT}", re.ASCII | re.IGNORECASE)
_INTERNAL_ENDS = (
    *(".local", ".localdomain", ".localhost", ".lan", ".home", ".home.arpa", ".fritz.box", ".ts.net"),
    *(".internal", ".corp", ".intranet", ".intra", ".private", ".svc", ".consul"),
)
# Only ports that are seldom anything else: seed:1234 and tokens:8000 name no host.
_SERVICE_PORT = r":(?:8080|8443|8888|9090|11434|5432|3306|6379|27017|4200|\d{4,5}(?=/v1))(?!\d)"
_SERVICE = re.compile(rf"(?<![\w.-])[a-z][a-z0-9-]*+(?<!port){_SERVICE_PORT}", re.ASCII | re.IGNORECASE)
_INTERNAL_ZONE = re.compile(r"\.(?:internal|corp|intranet|lan)\.[\w-]+\.(?:com|net|org|io|dev|ai|co\.\w\w)\Z")
_CLOUD_NAME = re.compile(r"ip-(?:10|172|192)(?:-\d{1,3}){3}\Z")
_CODE_OWNERS = {"this", "self", "threading", "env", "user", "path", "window"}
_MAY_HOLD_HOST = re.compile("|".join(map(re.escape, ("localhost", "ip-1", *_INTERNAL_ENDS))), re.IGNORECASE)

_URL_HOST = re.compile(rf"(?<=[a-z0-9])(?<!soul)://(?:[^\s/@]*+@)?(({_NAME}){_PORT})", re.ASCII | re.IGNORECASE)
_BUCKET_SCHEMES = ("s3", "gs", "hf", "chrome", "vscode")

# ssh's flags that take a value, then those that do not. After a bare "ssh" only a name that is no word counts.
_SSH_HOST = re.compile(
    r"\b(?:ssh|sftp|mosh)(?P<flags>(?: -[bcDEeFIiJLlmOopRSWw] ?\S+| -[46AaCfGgKkMNnqsTtVvXxYy]+)*+)"
    r" (?P<host>[a-z][\w-]*+)(?![@.]\w)"
)
_REMOTE_FOLDER = re.compile(r"(?<![\w./:@-])(?!file:)[a-z][\w-]++(?=:~?/[\w.])", re.ASCII)

_MAILBOX = "A-Za-z0-9À-ɏ._%+'-"
_AT = re.compile(
    rf"(?:(?<![{_MAILBOX}])([{_MAILBOX}]++)|(?<![가-힣])([가-힣]++))"
    r"@((?>[A-Za-z0-9À-ɏ_-]++(?:\.[A-Za-z0-9À-ɏ_-]++)*))"
)
_REVISION = re.compile(
    r"(?:\d.*|v\d[\w.-]*|[0-9a-f]{7,}|latest|main|master|head|next|canary|nightly|rc|beta|alpha|stable|default|sha\d+|.)\Z"
)
_FORGES = {"git@github.com", "git@gitlab.com", "git@bitbucket.org"}


def is_public(host: str) -> bool:
    """Whether a host name or address means the same to everyone."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "." in host and not _is_internal(host.lower())
    if isinstance(address, ipaddress.IPv6Address):
        if address.ipv4_mapped:
            return address.ipv4_mapped.is_global
        return address.is_global and not address.is_site_local
    return address.is_global


def find_addresses(text: str) -> Iterator[LeakSpan]:
    if "@" in text:
        yield from _logins(text)
    if text.count(".") >= 3:
        yield from _ipv4(text)
    if "::" in text or text.count(":") >= 7:
        yield from _ipv6(text)
    if _MAY_HOLD_HOST.search(text):
        yield from _internal_names(text)
    for command in _SSH_HOST.finditer(text):
        if re.search(r"\d", command["host"]) or command["flags"].count(" ") > 1:
            yield LeakSpan("host", *command.span("host"))
    if ":" in text:
        yield from (LeakSpan("host", *match.span()) for match in _REMOTE_FOLDER.finditer(text))
        yield from (LeakSpan("host", *match.span()) for match in _SERVICE.finditer(text))
        for url in _URL_HOST.finditer(text):
            if ("." not in url[2] or url[2].endswith(".test")) and not text.endswith(_BUCKET_SCHEMES, 0, url.start()):
                yield LeakSpan("host", *url.span(1))


def _ipv4(text: str) -> Iterator[LeakSpan]:
    for match in _IPV4.finditer(text):
        octets = [int(octet) for octet in match[1].split(".")]
        if max(octets) > 255 or is_public(".".join(map(str, octets))):
            continue
        could_be_version = match[0] == match[1] and octets[0] < 100
        if not (could_be_version and _VERSION_LEAD.search(text, max(0, match.start() - 20), match.start())):
            yield LeakSpan("ipv4", *match.span())


def _ipv6(text: str) -> Iterator[LeakSpan]:
    for match in _IPV6.finditer(text):
        start, end = match.span()
        address = match[1]
        if address.endswith(":") and not address.endswith("::"):
            address, end = address[:-1], match.end(1) - 1
        # Logs put a port after an address without brackets.
        if not any(map(_is_private_ipv6, (address, address.rpartition(":")[0]))):
            continue
        if text[start - 1 : start] == "[" and (closing := _BRACKET_END.match(text, end)):
            is_indexed = re.match(r"[\w\])]", text[start - 2 : start - 1], re.A)
            is_slice = address == "::1" and closing[0] == "]" and is_indexed
            if is_slice:
                continue
            start, end = start - 1, closing.end()
        yield LeakSpan("ipv6", start, end)


def _is_private_ipv6(text: str) -> bool:
    try:
        return not ipaddress.IPv6Address(text).is_unspecified and not is_public(text)
    except ValueError:
        return False


def _is_internal(name: str) -> bool:
    return name == "localhost" or name.endswith(_INTERNAL_ENDS) or bool(_INTERNAL_ZONE.search(name))


def _internal_names(text: str) -> Iterator[LeakSpan]:
    for match in _DOTTED.finditer(text):
        # A sentence may follow the full stop with no space, and an underscore may close emphasis.
        name = re.sub(r"(?<=[a-z])\.[A-Z][a-z]+\Z", "", match[1])
        names = {name.rstrip("_-").lower(), match[1].lower()}
        owner, _, member = match[0].partition(".")
        is_code = owner in _CODE_OWNERS and member.isalpha() and not text.endswith(("//", "@"), 0, match.start())
        if not is_code and any(_is_internal(name) or _CLOUD_NAME.match(name) for name in names):
            yield LeakSpan("host", *match.span())


def _logins(text: str) -> Iterator[LeakSpan]:
    for match in _AT.finditer(text):
        user, host = (match[1] or match[2]).lstrip("'.-"), match[3].rstrip("_-").lower()
        start = match.start(3) - 1 - len(user)
        ending = host.rpartition(".")[2]
        if not user or match[0] in _FORGES:
            continue
        if "." not in host:
            if match[1] and not _REVISION.match(host):
                yield LeakSpan("host", start, match.end())
        elif ending[:2].isalpha() and len(ending) > 1 and ending not in ("png", "jpg", "svg", "webp"):
            yield LeakSpan("email", start, match.end())
        elif re.fullmatch(r"\d{1,3}(?:\.\d{1,3}){3}", host) and not is_public(host):
            yield LeakSpan("ipv4", start, match.end())
