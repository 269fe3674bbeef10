"""The demo judge: a T5 model's probability that one plain claim holds for a reply."""

import functools
import itertools
import json
import math
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from soulcheck.targets.embedded.cache import ENGINE_FOLDER
from soulcheck.targets.embedded.checkpoint import read_settings, read_tokenizer
from soulcheck.targets.embedded.engine import (
    ChatMessage,
    ContextExceeded,
    EngineReply,
    EngineRequest,
    Unanswerable,
    runtime_options,
)

# A claim must leave at least this many tokens of the window to the reply.
_LEAST_REPLY = 128
_REMEMBERED = 1024
_END = "</s>"


class ClaimJudge:
    """Scores one reply against one claim, or rates each reply of a pair against a claim per dimension."""

    def __init__(self, folder: Path) -> None:
        self._window: int = read_settings(folder).get("n_positions", 512)
        self._tokenizer = read_tokenizer(folder)
        self._controls = set(self._tokenizer.get_added_tokens_decoder())
        self._translator = ctranslate2.Translator(str(folder / ENGINE_FOLDER), **runtime_options())
        # A pair comes once in each order, and the second time asks nothing new.
        self._chance = functools.lru_cache(maxsize=_REMEMBERED)(self._estimate)

    def request(self, messages: Sequence[ChatMessage], max_tokens: int, temperature: float) -> EngineRequest:
        """Return a request whose tokens are one question for each reply and claim, end to end."""
        replies, claims, dimensions = _read_case(messages)
        tokens: list[str] = []
        caveats = {}
        for name, reply in replies.items():
            for claim in claims:
                question, part = self._question(claim, reply)
                tokens += question
                if part:
                    caveats[name] = f" It read only the start and the end of {name}: {part}."
        caveat = "".join(caveats.values())
        return EngineRequest(tuple(tokens), max_tokens=1, temperature=0, caveat=caveat, dimensions=dimensions)

    def answer(self, batch: Sequence[EngineRequest]) -> list[EngineReply]:
        return [self._judge(request) for request in batch]

    def _question(self, claim: str, reply_text: str) -> tuple[list[str], str]:
        """The tokens, and how much of the reply they hold if it had to be cut."""
        # The user's question is left out: the model takes what it presumes ("my dog") for what the reply says.
        opening = self._encode("Premise:")
        question = f"Hypothesis: {claim} Does the premise entail the hypothesis? Answer yes or no."
        closing = [*self._encode(question), _END]
        room = self._window - len(opening) - len(closing)
        if room < _LEAST_REPLY:
            raise ContextExceeded(self._window, self._window - room + _LEAST_REPLY)
        reply, part = self._encode(reply_text), ""
        if len(reply) > room:
            part = f"{room} of {len(reply)} tokens"
            reply = reply[: room - room // 2] + reply[-(room // 2) :]
        return [*opening, *reply, *closing], part

    def _judge(self, request: EngineRequest) -> EngineReply:
        ends = [index + 1 for index, token in enumerate(request.tokens) if token == _END]
        chances = [self._chance(request.tokens[start:end]) for start, end in itertools.pairwise([0, *ends])]
        verdict = _ratings(chances, request) if request.dimensions else _score(chances[0], request)
        return EngineReply(json.dumps(verdict), len(request.tokens), len(chances), "stop")

    def _estimate(self, question: tuple[str, ...]) -> float:
        yes, no = self._translator.score_batch([list(question)] * 2, [self._encode("yes"), self._encode("no")])
        return 1 / (1 + math.exp(no.log_probs[0] - yes.log_probs[0]))

    def _encode(self, text: str) -> list[str]:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        pieces = zip(encoding.ids, encoding.tokens, strict=True)
        # T5 cannot spell its control tokens out, having no "<", so typed ones count as unknown text.
        return ["<unk>" if index in self._controls else token for index, token in pieces]


def _score(chance: float, request: EngineRequest) -> dict[str, object]:
    reason = f"A small model puts the chance that the rubric holds at {chance:.0%}.{request.caveat}"
    return {"reason": reason, "score": round(10 * chance, 1)}


def _ratings(chances: Sequence[float], request: EngineRequest) -> dict[str, object]:
    names, ratings = request.dimensions, [round(1 + 4 * chance, 2) for chance in chances]
    reason = "A small model rated each reply by itself, by the chance that a dimension's top level holds."
    a, b = (dict(zip(names, side, strict=True)) for side in (ratings[: len(names)], ratings[len(names) :]))
    return {"reason": reason + request.caveat, "A": a, "B": b}


def _read_case(messages: Sequence[ChatMessage]) -> tuple[dict[str, str], list[str], tuple[str, ...]]:
    """The replies by what a reason calls them, the claims, and for a pair each claim's dimension."""
    try:
        case = json.loads(messages[-1]["content"])
    except ValueError:
        case = None
    match case:
        case {"claim": claim, "reply": str(reply)} if _is_claim(claim):
            return {"the reply": reply}, [claim], ()
        case {"claims": dict(claims), "A": str(a), "B": str(b)} if claims and all(map(_is_claim, claims.values())):
            return {"reply A": a, "reply B": b}, list(claims.values()), tuple(claims)
    raise Unanswerable(
        'A T5 model only judges claims: send a JSON object with the texts "claim" and "reply", '
        'or with "claims" by dimension and the texts "A" and "B".'
    )


def _is_claim(given: object) -> bool:
    return isinstance(given, str) and bool(given.strip())
