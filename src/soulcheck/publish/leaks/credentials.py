"""Keys, tokens and passwords, known by their shape or by the name they are given."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from soulcheck.publish.leaks.spans import LeakSpan

# Only their patterns are used, so nothing is ever sent to a vendor to be verified.
# The entropy plugins are left out: they take every digest and run id for a secret.
_PLUGINS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_NEWER_SHAPES = (
    r"sk-(?:ant|proj|or|svcacct|admin|lf)-[\w-]{12}",
    r"(?:sk|csk|xai|pplx|nvapi|tvly|tskey|pa)-(?:[\w-]{0,20}[-_])?[A-Za-z0-9]{20}",
    r"sk-(?=[\w-]{0,40}\d)[\w-]{20}",
    r"(?:hf|gsk|r8|fw|npm|pnu|pnb|pcsk|whsec|gh[pousr]|[sr]k_test|[sr]k_live|lsv2_\w\w|dop_v1)_[A-Za-z0-9]{20}",
    r"(?:github_pat_|tgp_v1_|AIza|ya29\.|GOCSPX-|AGE-SECRET-KEY-1|ABSK)[\w-]{20}",
    r"(?:xox[abposre]|xapp)-\d[\w-]{10}",
    r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{4,}+(?:\.[\w-]++)?",
    r"https://(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/[\w/-]{16,}+",
)
_LONG_RUN = re.compile(r"[\w./-]{16}", re.ASCII)
_KEY_BLOCK = re.compile(
    r"(?:-{4,5} ?)?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?s:.*?)(?:END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-*|\Z)"
    r"|PuTTY-User-Key-File-\d(?s:.*?)(?:Private-MAC: \w+|\Z)"
)
_USERINFO = re.compile(r"://([^\s\0/:@\"]*+:[^\s\0/\"]+|[\w-]{16,}+)@")
_SCHEME = re.compile(r"\b(?:bearer|authorization\W{1,4}(?:basic|token)) +([\w.~+/=-]{7,}[\w=])", re.A | re.I)

SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|credentials?|비밀번호|암호"
    r"|(?:api|access|secret|private|auth|master|license|signing|encryption)[ _-]?key|(?-i:_KEY)|[?&](?:key|sig))"
)
_ASSIGNED = re.compile(
    rf"""(?P<name>{SECRET_NAME})["'`*\]]{{0,2}}
    (?P<link>[ \t]{{0,8}}(?:=>|:=|[=:])\*{{0,2}}[ \t]{{0,8}}
      | (?:\ is|\ was|[는은])\ |(?<=--password)\ |(?<=--token)\ |(?<=-key)\ )
    (?:(?P<quote>["'`])(?P<quoted>[^\n\0]{{4,200}}?)(?P=quote)
      | ["'`]?(?P<bare>(?>(?:(?!["'`<>,;)\]}}]|&\w+=)[!-~]){{4,}})))""",
    re.VERBOSE | re.IGNORECASE,
)
# In prose a value may follow its name with no link at all, so only one that is unlike a word counts.
_MENTIONED = re.compile(
    rf"""(?:(?P<name>{SECRET_NAME})\ ["'`“‘]?|(?<!\S)(?:-u|--user)\ ["']?[\w.@-]+:)"""
    r"""(?P<value>[^\s\0"'`”’<>,;()]{6,})""",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\d+-[a-z]+\Z|.*=")
_STAND_IN = re.compile(
    r"[$<{\[(%=].*|[*x.…-]+|(?i:none|null|true|false|string|your[_ -].*|os\..*|process\.env.*)|[A-Z]+(?:_[A-Z]+)+"
)


@cache
def _shapes() -> re.Pattern[str]:
    patterns = list(_NEWER_SHAPES)
    for module, name in _PLUGINS.items():
        plugin = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        patterns += [f"(?{'i' if p.flags & re.IGNORECASE else ''}:{p.pattern})" for p in plugin.denylist]
    return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(patterns)})[\w-]*+", re.ASCII)


def find_keys(text: str) -> Iterator[LeakSpan]:
    """Credentials that their shape alone gives away."""
    if _LONG_RUN.search(text):
        yield from (LeakSpan("credential", *match.span()) for match in _shapes().finditer(text))
    if "PRIVATE KEY" in text or "PuTTY" in text:
        yield from (LeakSpan("credential", *match.span()) for match in _KEY_BLOCK.finditer(text))


def find_credentials(text: str) -> Iterator[LeakSpan]:
    yield from find_keys(text)
    if "@" in text:
        yield from (LeakSpan("credential", *match.span(1)) for match in _USERINFO.finditer(text))
    for match in _MENTIONED.finditer(text):
        value = match["value"].rstrip(".:?!*")
        is_mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z].*[A-Za-z].*[A-Za-z])[!-~]+", value) and not _COUNT.match(value)
        if (is_mixed or not match["name"]) and value and not _STAND_IN.fullmatch(value):
            yield LeakSpan("credential", match.start("value"), match.start("value") + len(value))
    lower = text.lower()
    if "bearer" in lower or "authorization" in lower:
        for match in _SCHEME.finditer(text):
            if _is_unlike_a_word(match[1]) and not _STAND_IN.fullmatch(match[1]):
                yield LeakSpan("credential", *match.span(1))
    if any(
        hint in lower for hint in ("pass", "pwd", "secret", "token", "credential", "key", "sig=", "비밀번호", "암호")
    ):
        for match in _ASSIGNED.finditer(text):
            group = "quoted" if match["quoted"] else "bare"
            value = match["quoted"] or match["bare"].rstrip(".:?*")
            if len(value) >= 4 and _is_secret(value, match):
                yield LeakSpan("credential", match.start(group), match.start(group) + len(value))


def _is_secret(value: str, assignment: re.Match[str]) -> bool:
    is_password = bool(re.search("pass|pwd|비밀|암호", assignment["name"].lower()))
    figure = r"\d+[./]\d\d?" if is_password else r"[\d.,/]{1,9}[a-z]{0,2}"
    if _STAND_IN.fullmatch(value) or re.fullmatch(figure, value):
        return False
    if "=" in assignment["link"] or (is_password and assignment["quoted"]):
        return True
    if assignment["quoted"] and len(value) >= 8 and " " not in value and ":" in assignment["link"]:
        return True
    # Prose also says "the secret is patience" and "one token: yes".
    return " " not in value and (_is_unlike_a_word(value) or (is_password and value.count("-") >= 2))


def _is_unlike_a_word(value: str) -> bool:
    return len(value) >= 20 or bool(re.search(r"[\d@#$%^&+=]|[a-z][A-Z]|[!_]\w", value))
