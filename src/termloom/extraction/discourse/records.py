"""Result types of discourse analysis."""

from typing import Literal, NamedTuple

from msgspec import Struct

from termloom.corpus.document import Block
from termloom.extraction.discourse.sentences import DocumentSentence

AssertionStatus = Literal[
    "asserted", "denied", "reported", "historical", "supposed", "asked", "procedural", "boilerplate"
]
"""The author's commitment to a claim. Only an `asserted` claim may be published as true."""


class SentenceContext(Struct, frozen=True, gc=False):
    """A `sentence` of `block`, with its position in the structure of its document.

    `headings` are those of the enclosing sections, outermost first; a question that opens a paragraph is the heading
    of that paragraph. `is_list_item` is true for each sentence of a list item, and `introductions` are the sentences
    that lead into its list: the one before the list, then each parent item. In a table, `column_header` is the first
    cell of the column and `row_label` the first cell of the row.

    `status` is what the context and the outline of the sentence say of the whole sentence. It does not include the
    negation of a verb in the sentence, for which see `claims.get_claim_status`. `is_negated` is true for a `denied`
    phrase that is said to be absent: a form's field with the answer *No*, or an item of a list under a denial.
    """

    sentence: DocumentSentence
    block: Block
    headings: tuple[DocumentSentence, ...] = ()
    is_list_item: bool = False
    introductions: tuple[DocumentSentence, ...] = ()
    column_header: DocumentSentence | None = None
    row_label: DocumentSentence | None = None
    status: AssertionStatus = "asserted"
    is_negated: bool = False


class ClaimStatus(NamedTuple):
    """The author's commitment to one claim in a sentence.

    `is_negated` is true if the author asserts the opposite (*does not cause*), in which case `status` is `denied`. A
    claim that is only unsupported (*nobody has shown that*) is `denied` but not negated. `hedge` is the word that
    weakens the claim, and `is_doubted` is true if it expresses doubt (*is thought to*), not frequency (*often*).
    """

    status: AssertionStatus = "asserted"
    is_negated: bool = False
    hedge: str = ""
    is_doubted: bool = False
