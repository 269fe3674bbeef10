"""What an agent is told when its identity did not load. This must import even when little else does."""

from enum import StrEnum, auto

from soulcheck.errors import InputError
from soulcheck.limits import CAUSE_CHARACTERS

ORDERS = (
    "STOP. Your identity did not load, so do not start on the request.",
    "1. Open your reply with the line above, word for word, then say what it means in the language of the user.",
    "2. Do not answer in a stock assistant voice. Do not make up a persona or piece one together from memory.",
    "3. Then wait, until the fault is repaired or the user tells you to go on without the identity.",
)


class Code(StrEnum):
    """The closed set of reasons."""

    BAD_ARGUMENTS = auto()
    NO_POINTER = auto()
    BAD_POINTER = auto()
    NO_VAULT = auto()
    BAD_MANIFEST = auto()
    UNKNOWN_SOUL = auto()
    UNKNOWN_PRESET = auto()
    MISSING_DOCUMENT = auto()
    BAD_DOCUMENT = auto()
    OUTSIDE_VAULT = auto()
    TIMEOUT = auto()
    BUNDLE_UNWRITABLE = auto()
    NO_BINARY = auto()
    INTERNAL_ERROR = auto()


class Refusal(InputError):
    """A code and a cause of one line. Outside `bootstrap` it is an ordinary InputError."""

    def __init__(self, code: Code, cause: object) -> None:
        self.code = code
        self.cause = one_line(str(cause), CAUSE_CHARACTERS)
        super().__init__(self.cause)

    @property
    def line(self) -> str:
        return f"identity not loaded: {self.code}: {self.cause}"

    @property
    def text(self) -> str:
        return "\n".join([self.line, *ORDERS])


def as_refusal(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    return Refusal(Code.INTERNAL_ERROR, f"soulcheck itself failed ({type(error).__name__}: {error})")


def one_line(text: str, limit: int) -> str:
    """Return the text on one line. A long one loses its middle, since the remedy comes last."""
    line = " ".join("".join(" " if character < " " else character for character in text).split())
    return line if len(line) <= limit else f"{line[: limit // 2]}…{line[-(limit // 2 - 1) :]}"
