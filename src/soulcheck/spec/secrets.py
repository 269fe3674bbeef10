"""Field types for how a target is reached. They refuse a credential, since a spec is stored with its run."""

import os
import re
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from soulcheck.files import typed
from soulcheck.spec.fields import Invalid

_SECRET = re.compile(r"(api.?key|secret|password|credential|authorization|access.?key|(^|[_-])(key|token))", re.I)
_SECRET_PARAMETER = re.compile(
    r"secret|passw|credential|authori[sz]ation|(api|access|auth|private|(?<![a-z]))(keys?|token|signature)(?![a-z])"
    r"|(?<![a-z])(o?auth|appid|bearer|code|jwt|pass|pwd|sas|sig)(?![a-z])",
    re.I,
)
_PLAIN_PARAMETER = re.compile(
    r"(sort|group|partition|cache)[_-]keys?|(?!auth|access)\w+[_-]code|(max|min)[_-]token", re.I
)
SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|AUTH_STRING|TOKEN_BEDROCK)$")
# Providers' keys, whole or partly masked.
KEY_SHAPED = re.compile(r"\b(?:sk|xai|gsk)[-_][\w*.-]{12,}|\bAIza[\w-]{20,}|(?<=Bearer )[\w.*~+/=-]{12,}")


def _address(url: str, info: ValidationInfo) -> str:
    parts = urlsplit(url)
    parameters = parse_qsl(f"{parts.query}&{parts.fragment}".replace(";", "&"), keep_blank_values=True)
    # A stored spec has no context, and must stay readable.
    if info.context and (parts.username or parts.password or any(_is_credential(*each) for each in parameters)):
        raise ValueError("holds a credential, which would be stored; name its variable in api_key_env")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f'"{url}" is not an address; write it as http://127.0.0.1:8080/v1')
    return url


def _is_credential(name: str, value: str) -> bool:
    """Whether a URL's parameter is named like a key, is shaped like one, or holds one from the environment."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    if _SECRET_PARAMETER.search(words) and not _PLAIN_PARAMETER.fullmatch(words):
        return True
    held = (secret for variable, secret in os.environ.items() if SECRET_VARIABLE.search(variable) and len(secret) >= 8)
    return any(KEY_SHAPED.search(text) for text in (name, value)) or any(secret in value for secret in held)


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) or (len(name) > 30 and name != name.upper()):
        raise ValueError("must be the name of an environment variable, such as MY_KEY, and not the key itself")
    return name


def _refuse_secrets(value: object, *path: str) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, str) and _SECRET.search(key):
                raise Invalid("a key does not belong in a spec; name its variable in api_key_env", *path, key)
            _refuse_secrets(inner, *path, key)


def _no_secrets(env: dict[str, str]) -> dict[str, str]:
    for name in env:
        if re.search(r"(KEY|TOKEN|SECRET|PASSWORD)$", name, re.I):
            raise Invalid("a key does not belong in a spec; the program inherits it from the environment", name)
        _variable(name)
    return env


def _ssh_host(host: str) -> str:
    if not re.fullmatch(r"[\w\[][\w.@:/%\[\]-]*", host):
        raise ValueError(f'"{host}" is not a host; write it as you would for ssh, such as me@studio')
    return host


def _free_form(given: Any) -> Any:
    value = typed(given) if hasattr(given, "lines") else given
    _refuse_secrets(value)
    return value


Address = Annotated[str, AfterValidator(_address)]
FreeForm = Annotated[dict[str, Any], BeforeValidator(_free_form)]
Variable = Annotated[str, AfterValidator(_variable)]
Environment = Annotated[dict[str, str], AfterValidator(_no_secrets)]
Host = Annotated[str, AfterValidator(_ssh_host)]
