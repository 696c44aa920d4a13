"""The result types of question answering."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from termloom.visualization.figures import Figure

ReplyStatus = Literal["answered", "nothing known", "unknown term", "not understood"]

TEXT_MATCH_HEDGE = "by wording"

_PROPORTION = re.compile(r"[\d.-]+%|half|most|many|some|few|others")
_TEXTS_BY_HEDGE = {
    **dict.fromkeys(("or", "either"), "as one alternative"),
    **dict.fromkeys(("if", "when", "unless", "whether"), "under a condition"),
    **dict.fromkeys(("link", "not", "of", "from", "for", "to"), "possibly"),
    "purpose": "as a purpose",
    "ability": "as an ability",
    "tend": "tends to",
    "help": "helps to",
}


class Evidence(Struct, frozen=True):
    """A sentence and its character offsets. `context` has the list introductions and sentences that it depends on."""

    sentence: str
    document: str
    start: int
    end: int
    title: str = ""
    url: str = ""
    context: tuple[str, ...] = ()


class Answer(Struct, frozen=True):
    """`label` is a short name, `yes`, `no` or a number, and `phrase` the answer in the text's own words.

    `hedges` say why it is not certain, and are empty if any sentence states it outright. `about` names the terms that
    it was said of, where those are neither the answer nor what was asked about. `support` counts its documents.
    The `iri` of a yes or no is that of a statement or fact. A number has none. `relation` is that of the best fact
    behind it, or empty if only definitions state it. An answer that rests on a parent link that no sentence states
    has the method of that link as its `derivation`, and may have no evidence.
    """

    label: str
    iri: str | None
    evidence: tuple[Evidence, ...]
    phrase: str = ""
    hedged: bool = False
    hedges: tuple[str, ...] = ()
    about: tuple[str, ...] = ()
    support: int = 0
    relation: str = ""
    derivation: str = ""

    @property
    def hedge_text(self) -> str:
        """The `hedges` in words that are clear without their sentence, separated by commas."""
        parts = (hedge.rpartition(": ") for hedge in self.hedges)
        return ", ".join(dict.fromkeys(f"{subject}{colon}{_describe_hedge(hedge)}" for subject, colon, hedge in parts))


def _describe_hedge(hedge: str) -> str:
    if _PROPORTION.fullmatch(hedge):
        return "in some cases" if hedge == "others" else f"in {hedge}{' of' * hedge.endswith(('%', 'half'))} cases"
    return _TEXTS_BY_HEDGE.get(hedge, hedge)


class Reply(Struct, frozen=True):
    """`sparql` is None if the question was not understood, or has an unknown term.

    `message` says why there is no answer, and `suggestions` are names that may have been meant. `notes` tell how the
    question was read where that could surprise, and `figure` is its graph. `read_as` has the questions that were
    answered in its place, if it was restated. If nothing is known, `passages` of the articles may help: they are text
    to read, not answers. `corrections` has the question with each of `suggestions` in place of the name it corrects.
    """

    question: str
    status: ReplyStatus
    sparql: str | None = None
    answers: tuple[Answer, ...] = ()
    message: str = ""
    suggestions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    figure: Figure | None = None
    read_as: tuple[str, ...] = ()
    passages: tuple[Evidence, ...] = ()
    corrections: tuple[str, ...] = ()

    def _repr_svg_(self) -> str | None:
        """The graph of the question, with its answers below."""
        answers = "; ".join(answer.label + " (hedged)" * answer.hedged for answer in self.answers)
        notes = (self.message or f"Answers: {answers}", *self.notes)
        return replace(self.figure, notes=notes).svg() if self.figure else None
