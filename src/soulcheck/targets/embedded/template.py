"""Lay a conversation out with the model's own chat template, keeping what people typed as plain text."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from soulcheck.targets.embedded.checkpoint import read_chat_template, read_settings, read_tokenizer
from soulcheck.targets.embedded.engine import ChatMessage, Unanswerable


class ChatTemplate:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = read_tokenizer(folder)
        self._literal = read_tokenizer(folder)
        self._literal.encode_special_tokens = True

        added = self.tokenizer.get_added_tokens_decoder().values()
        controls = sorted((token.content for token in added if token.special), key=len, reverse=True)
        self._control = re.compile("(" + ("|".join(map(re.escape, controls)) or "(?!)") + ")")

        settings = read_settings(folder, "tokenizer_config.json")
        self.named_tokens: dict[str, str] = {
            key: token["content"] if isinstance(token, dict) else token
            for key in ("bos_token", "eos_token", "unk_token", "pad_token")
            if (token := settings.get(key))
        }
        # The template is the model publisher's code, hence the sandbox.
        extensions = ["jinja2.ext.loopcontrols"]
        sandbox = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=extensions)
        self._template = sandbox.from_string(read_chat_template(folder) or "", {"raise_exception": _refuse})

    def tokens(self, messages: Sequence[ChatMessage]) -> list[str]:
        """The prompt for the next reply. Only the template can place a control token in it."""
        # A mark splits each control token that a message spells out, until the template's own have been found.
        mark = secrets.token_hex(16)
        marked = [{**message, "content": self._split_controls(message["content"], mark)} for message in messages]
        try:
            prompt = self._template.render(messages=marked, add_generation_prompt=True, **self.named_tokens)
        except TemplateError as error:
            raise Unanswerable(f"The model's chat template refused the conversation: {error}") from error
        if mark not in prompt:
            return self._encode(self.tokenizer, prompt)
        tokens: list[str] = []
        for index, piece in enumerate(self._control.split(prompt)):
            tokens += [piece] if index % 2 else self._encode(self._literal, piece.replace(mark, ""))
        return tokens

    def _split_controls(self, text: str, mark: str) -> str:
        return self._control.sub(lambda found: mark.join(found[0]), text)

    @staticmethod
    def _encode(tokenizer: Tokenizer, text: str) -> list[str]:
        return list(tokenizer.encode(text, add_special_tokens=False).tokens)


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
