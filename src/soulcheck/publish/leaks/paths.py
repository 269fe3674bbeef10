"""File paths that start at a root, a drive, a share or a home folder."""

import re
from collections.abc import Iterator

from soulcheck.publish.leaks.spans import LeakSpan

ROOTED = re.compile(
    r"/(?:home|Users|root|etc|var|tmp|opt|srv|mnt|media|usr|Volumes|private|Library|Applications|proc|run|nix|scratch"
    r"|workspaces?)/(?=[\w.])"
)

_START = re.compile(
    rf"""(?<![A-Za-z0-9])(?:
        (?i:file):/++ (?:[A-Za-z]:)?
      | (?:\\\\[?.]\\)? [A-Za-z]:(?:\\++|/(?!/)) (?=[\w.$%])
      | (?<!\\)\\{{2,4}}[\w.$-]{{2,}}+\\++ (?=\w)
      | (?:~(?:[a-z_][\w-]*+)?|\$HOME|\$\{{HOME\}}|%[A-Z]{{4,}}+%)[/\\] (?=[\w.])
      | (?<![/\#]) (?={ROOTED.pattern})
      | (?<![\w/\\.<\#+*~)\]}}%$\0-]) (?!/(?:v\d\w*|api|r|u)/)
        (?=/\.?[^\W\d][\w.@+-]*+(?:/[\w.]|(?<=\.\w\w)|(?<=\.\w{{3}})))
    )""",
    re.VERBOSE,
)
_CHARACTER = r"""[^\s\0"'`<>|*?,;:()\[\]{}“”‘’「」。、，]"""
# An atomic group, since before Python 3.11.5 a possessive group keeps what a failed lookahead had passed.
_BODY = re.compile(rf"(?>(?:\\ |{_CHARACTER}|['(:](?=\w)(?!s\b)|\)(?=[/\\.]\w))*)")
_WORD = r"[\w()&.'-]{1,60}+"
_TITLE = rf"(?=[A-Z0-9(가-힣-]){_WORD}"
# Past a space a path goes on only where a folder's or a file's name visibly does.
_PAST_SPACE = re.compile(
    rf"""(?:\ {_WORD}){{1,3}}(?=\\\w)
    | (?:\ {_TITLE}){{1,3}}(?=/[^\W\d]{{2}}|/\.\w|(?<=\w{{3}})/\w)
    | \ {_WORD}(?=/{_CHARACTER}{{1,60}}[/.][A-Za-z])
    | (?:\ {_TITLE}){{0,3}}\ [\w()-]{{1,60}}+\.(?:md|txt|pdf|docx?|xlsx?|csv|json|ya?ml|png|jpg|log)(?![A-Za-z])""",
    re.VERBOSE,
)
_FINISHED = re.compile(r"(?:[^/\\]\.\w{1,5}|[.!/])\Z")
_TRAILER = re.compile(r"(?:(?<=[A-Za-z0-9/])(?:[은는이가을를에의와과로도만]|으로|입니)[가-힣]{0,4})?[.!…]{0,3}\Z")
_QUOTED = {
    opening: re.compile(rf"[^\n\0{opening}{closing}]{{1,260}}+(?={closing}(?![A-Za-z]))")
    for opening, closing in ('""', "''", "``", "“”", "‘’")
}
_METHOD = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE) \Z")
_URL = re.compile(r"(?:https?|soul)://[^\s\0\"'`<>,)]*+")


def find_paths(text: str) -> Iterator[LeakSpan]:
    if "/" not in text and "\\" not in text:
        return
    in_url = {place for url in _URL.finditer(text) for place in range(*url.span())}
    done = 0
    while done < len(text) and (head := _START.search(text, done)):
        start = head.start()
        is_route = _METHOD.search(text, max(0, start - 8), start) and not (head[0] or ROOTED.match(text, start))
        if is_route or (start in in_url and not (text[start - 1] == "=" and (head[0] or ROOTED.match(text, start)))):
            done = start + 1
            continue
        done = max(_end(text, start, head.end()), start + 1)
        yield LeakSpan("path", start, done)


def _end(text: str, start: int, end: int) -> int:
    while body := _BODY.match(text, end):
        end = body.end()
        more = None if _FINISHED.search(text, max(start, end - 7), end) else _PAST_SPACE.match(text, end)
        if not more:
            break
        end = more.end()
    if (quote := _QUOTED.get(text[start - 1 : start])) and (quoted := quote.match(text, start)):
        return max(end, quoted.end())
    trailer = _TRAILER.search(text, max(start, end - 10), end)
    return trailer.start() if trailer else end
