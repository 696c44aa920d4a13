"""The evidence from which a proposal's confidence is computed: that of its word, and that of its whole document."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from termloom.core.relations import RELATION_PROPERTIES
from termloom.extraction.facts.passages import Passage, PassageKind
from termloom.extraction.facts.statements import FactProposal
from termloom.extraction.facts.tagging import CLOSING_TAG, OPENING_TAG

TermLink = Literal["name", "anaphor", "implied", "other", "context"]
"""What a frame binds as the term of a value, strongest first. With `context`, only a bare frame matched."""

_GENE_CUE = re.compile(r"gene(?<!\wgene)s?\b|mutat|variant|delet|duplicat")
_RELATION_FEATURES = {relation: f"relation={relation}" for relation in RELATION_PROPERTIES}
_OMISSION_FEATURES = {"compound": "omitted compound", "amod": "omitted adjective", "dobj": "omitted complement"}
_MAX_LOGIT = 4.0
_MODIFIER_RELATIONS = ("amod", "compound", "nmod", "advmod")


class ScoredProposal(Struct, gc=False):
    """A `proposal` from a passage of `kind`, with the `logit` of its value, tied to its term by `link`.

    `features` are those of its confidence; most that are 0 are left out. `is_denied` is whether the network reads it as
    a denial, or None if it does not say. `is_named` is whether its sentence has a name of the term.
    """

    proposal: FactProposal
    logit: float
    features: dict[str, float]
    is_denied: bool | None
    kind: PassageKind
    link: TermLink
    is_named: bool


def compute_word_features(proposal: FactProposal, logit: float) -> dict[str, float]:
    """Return the features of `proposal` that its head word and the network's `logit` for it determine."""
    (context, words), head, indexes = proposal.sentence, proposal.head, proposal.value.indexes
    features = {"bias": 1.0, "logit": min(logit, _MAX_LOGIT), _RELATION_FEATURES[proposal.relation]: 1.0}
    if words[head].tag[:2] != "NN":
        features["not a noun"] = 1.0
    if proposal.relation == "gene":
        features["gene without a cue"] = not _GENE_CUE.search(context.sentence.text.lower())
    elif proposal.relation != "inheritance":
        if words[head].dep in _MODIFIER_RELATIONS:
            features["modifier"] = 1.0
        for child in proposal.tree.children[head]:
            if child not in indexes:
                if name := _OMISSION_FEATURES.get(words[child].dep):
                    features[name] = 1.0
                if words[child].text == "of":
                    features["omitted complement"] = 1.0
    if indexes[-1] - indexes[0] >= len(indexes):
        features["gap"] = 1.0
    if "(" in proposal.tree.vocabulary or "[" in proposal.tree.vocabulary:
        tags_before = [word.tag for word in words[:head]]
        features["in brackets"] = tags_before.count(OPENING_TAG) > tags_before.count(CLOSING_TAG)
    if context.is_list_item:
        features["list item"] = 1.0
    if len(indexes) > 4:
        features["long value"] = 1.0
    return features


def add_document_evidence(proposals: Sequence[ScoredProposal], passages: Sequence[Passage]) -> Iterator[ScoredProposal]:
    """Yield the `proposals` of one document with features that compare them, given all of its `passages`.

    A value that a frame gives another disease is not the topic's, unless a frame gives it to the topic by name.
    """

    def get_position(proposal: FactProposal) -> tuple[int, int, str]:
        return proposal.sentence.context.sentence.start, proposal.head, proposal.family

    claimed = {get_position(scored.proposal) for scored in proposals if scored.kind == "mention"}
    other_subject_starts = {
        sentence.context.sentence.start for passage in passages if passage.has_subject for sentence in passage.sentences
    }
    for scored in proposals:
        is_unnamed = scored.kind != "mention" and scored.link != "name"
        if not (is_unnamed and claimed and get_position(scored.proposal) in claimed):
            start = scored.proposal.sentence.context.sentence.start
            if is_unnamed and not scored.is_named and start in other_subject_starts:
                scored.features["other subject"] = 1.0
            yield scored
