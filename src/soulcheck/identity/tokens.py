"""Counting tokens offline."""

from functools import cache

import tiktoken

from soulcheck.litellm_data import vocabulary

# cl100k_base's pattern, with each repeat bounded, so that a huge word takes no quadratic time.
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}{1,200}+|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]{1,200}+[\r\n]*+"
    r"|\s{0,200}[\r\n]|\s{1,200}(?!\S)|\s"
)


def count_tokens(text: str) -> int:
    """Count tokens by OpenAI's cl100k_base. Other makers' counts differ somewhat."""
    return len(_encoding().encode_ordinary(text))


@cache
def _encoding() -> tiktoken.Encoding:
    return tiktoken.Encoding("cl100k_base", pat_str=_PIECES, mergeable_ranks=vocabulary(), special_tokens={})
