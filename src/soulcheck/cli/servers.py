"""Which server a judge or a drafter is called at, when the command line gives it none of its own."""

from soulcheck.errors import InputError
from soulcheck.targets.providers import provider_of

Keys = dict[str, str]


def beside(keys: Keys, *named: Keys) -> Keys:
    """A model's keys, with the server and the key of the first `named` model that has the same provider.

    `openai/` is also the prefix for a server of one's own, and whoever names only that server means no other.
    """
    if "model" not in keys or "api_base" in keys:
        return keys
    provider = provider_of(keys["model"])
    first = next((each for each in named if provider_of(each.get("model", "")) == provider), {})
    if "api_base" not in first:
        return keys
    if "api_key_env" in keys:
        problem = f"that key may not be meant for {first['api_base']}; name the judges' server with --judge-api-base"
        raise InputError(problem, field="--judge-api-key-env")
    return first | keys
