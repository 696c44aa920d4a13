"""Resolution of each genus to its parent concept."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from termloom.lexicon.table import load_lexicon
from termloom.nlp.normalization import normalize_label
from termloom.terminology.claims.reliability import INCOMPATIBLE_DOUBT, ONE_CASE_DOUBT, UNCONFIRMED_DOUBT
from termloom.terminology.drafts import DefinitionDraft, DocumentDraft, NameDraft
from termloom.terminology.hierarchy.evidence import StatedLink
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.index_view import IndexView
from termloom.terminology.identity.semantic_groups import are_groups_compatible, get_semantic_groups
from termloom.terminology.identity.senses import SenseResolver
from termloom.terminology.okr import Claim, OkrArc, OkrPhrase, TermSpan
from termloom.terminology.review.index_editor import ACCEPTED
from termloom.terminology.review.statement_decisions import ClaimReviewer

_MIN_SUPPORT_CONFIDENCE = 0.75
_MIN_ESTABLISHED_SUPPORT = 3
_MIN_GENERAL_CHILD_COUNT = 6
"""A word that is the genus of this many terms would give them all a wrong ancestor if misplaced."""
_SAME_HEAD_BONUS = 100.0
"""*Lung cancer* is a *cancer* however many texts seem to say the opposite."""


class ReviewedClaim(Struct, gc=False):
    """A `claim` after decisions are applied, with its `review` status. `parent` is set for a genus."""

    claim: Claim
    review: str = ""
    parent: LinkedConcept | None = None


class ResolvedDefinition(Struct, gc=False):
    """A definition with its parents resolved.

    `said` holds its claims. `named` has a (child, head, parent) triple for each name that it introduces.
    """

    term: LinkedConcept
    document: DocumentDraft
    definition: DefinitionDraft
    claims: list[ReviewedClaim]
    named: list[tuple[LinkedConcept, OkrPhrase, LinkedConcept]]


def find_general_words(index: ConceptIndex) -> set[str]:
    """Return the keys of the words that are the genus of many terms in `index`."""
    uses = {(genus, concept.key) for concept in index.concepts for genus in concept.get_summary().genera}
    return {key for key, count in Counter(key for key, _ in uses).items() if count >= _MIN_GENERAL_CHILD_COUNT}


def is_own_article(term: LinkedConcept, document: DocumentDraft) -> bool:
    """Return whether `document` is about `term`."""
    return document.topic in (term.key, term.label.key) or document.topic in term.labels


class ParentResolver:
    """Resolver of genus words to concepts. `reviewed_keys` has the keys of the accepted definitions.

    `links` accumulates the links found, by (child id, parent id).
    """

    def __init__(
        self, view: IndexView, senses: SenseResolver, reviewer: ClaimReviewer, reviewed_keys: Container[str]
    ) -> None:
        self._view, self._senses, self._reviewer, self._reviewed_keys = view, senses, reviewer, reviewed_keys
        self.links: dict[tuple[str, str], StatedLink] = {}
        self._counted_sentences: set[tuple[str, str, str]] = set()

    def resolve_definitions(self, term: LinkedConcept, one_case_keys: Container[str]) -> list[ResolvedDefinition]:
        """Return the definitions of `term` with parents resolved, and claims checked against one another.

        A definition in `one_case_keys` states no property without review.
        """
        sentences: dict[object, set[str]] = defaultdict(set)
        for _, definition in term.definitions if len(term.definitions) > 1 else ():
            for claim in definition.decode_claims():
                if claim.doubt in ("", UNCONFIRMED_DOUBT) and definition.confidence >= _MIN_SUPPORT_CONFIDENCE:
                    sentences[_get_support_key(claim.arc)].add(definition.quote.text)
        support = {support_key: len(texts) for support_key, texts in sentences.items()}
        established_classes = {
            claim.arc.filler.classes[:2]
            for _, definition in term.definitions
            for claim in definition.decode_claims()
            if claim.arc.role == "isa" and support.get(_get_support_key(claim.arc), 0) >= _MIN_ESTABLISHED_SUPPORT
        }
        return [
            self._resolve_definition(
                term,
                document,
                definition,
                [
                    ReviewedClaim(*reviewed)
                    for reviewed in self._reviewer.review_claims(
                        term,
                        definition,
                        self._iter_checked_claims(
                            term, definition, support, established_classes, definition.key in one_case_keys
                        ),
                    )
                ],
            )
            for document, definition in term.definitions
        ]

    def _iter_checked_claims(
        self,
        term: LinkedConcept,
        definition: DefinitionDraft,
        support: dict[object, int],
        established_classes: set[tuple[str, ...]],
        is_one_case: bool,
    ) -> Iterator[Claim]:
        """Yield the claims of `definition`, with doubts updated from `support`.

        `established_classes` has the classes of well-supported parents. Once there is one, a single gloss cannot
        add a parent; nor can it state anything of a general word. A parent that is incompatible with those
        classes and with the term needs review.
        """
        term_groups = get_semantic_groups(
            name for classes in established_classes for name in classes
        ) | get_semantic_groups(definition.classes[:2])
        is_weak = definition.is_incidental or definition.is_particular
        is_local_usage = is_weak and self._view.is_general(term.key)
        is_accepted = definition.key in self._reviewed_keys
        for claim in definition.decode_claims():
            genus_groups = (
                get_semantic_groups(claim.arc.filler.classes[:2])
                if established_classes and claim.arc.role == "isa"
                else set()
            )
            if (
                term_groups
                and genus_groups
                and not are_groups_compatible(term_groups, genus_groups)
                and not is_accepted
                and claim.doubt in ("", UNCONFIRMED_DOUBT)
            ):
                claim = replace(claim, doubt=INCOMPATIBLE_DOUBT)
            elif claim.doubt == UNCONFIRMED_DOUBT:
                if is_accepted or support.get(_get_support_key(claim.arc), 0) > 1:
                    claim = replace(claim, doubt="")
            elif not is_accepted and not claim.doubt:
                is_outvoted = established_classes and is_weak and claim.arc.role == "isa"
                if (is_outvoted or is_local_usage) and support.get(_get_support_key(claim.arc), 0) < 2:
                    claim = replace(claim, doubt=UNCONFIRMED_DOUBT)
            if is_one_case and not (is_accepted or claim.doubt or claim.arc.role == "isa"):
                claim = replace(claim, doubt=ONE_CASE_DOUBT)
            yield claim

    def _resolve_definition(
        self, term: LinkedConcept, document: DocumentDraft, definition: DefinitionDraft, claims: list[ReviewedClaim]
    ) -> ResolvedDefinition:
        spans = []
        for reviewed in claims:
            arc = reviewed.claim.arc
            if arc.role == "isa":
                reviewed.parent, span = self._find_parent(arc.filler, term, document, definition)
                spans += [span] if span else []
                if reviewed.parent and not arc.modality and not reviewed.claim.doubt:
                    self._add_link(term, reviewed.parent, document, definition, reviewed)
        for span in spans:
            claims = [
                reviewed
                for reviewed in claims
                if not (reviewed.claim.is_lexicalizable and span.start <= reviewed.claim.arc.offset < span.end)
            ]
        named_links = []
        for label, head in definition.introduced_names:
            child = self._view.track_concept(self._view.get_or_create(label.key, label.text))
            if child.rejected or self._view.is_general(child.key) or child.parents is not None:
                continue
            if label.key.endswith(f" {head.key}") and not load_lexicon().knows(head.word):
                continue  # spina bifida is no "bifida"
            parent = self._find_parent(head, child, document, definition)[0]
            if parent and self._reviewer.is_parent_allowed(child, head):
                self._add_link(child, parent, document, definition)
                named_links.append((child, head, parent))
        named_links += self._iter_head_links(claims, document, definition)
        claims = [reviewed for reviewed in claims if reviewed.parent or reviewed.claim.arc.role != "isa"]
        return ResolvedDefinition(term, document, definition, claims, named_links)

    def _iter_head_links(
        self, claims: list[ReviewedClaim], document: DocumentDraft, definition: DefinitionDraft
    ) -> Iterator[tuple[LinkedConcept, OkrPhrase, LinkedConcept]]:
        """Yield links from multiword parents to their heads: an *inherited disorder* is a *disorder*."""
        for reviewed in claims:
            genus, specific_parent = reviewed.claim.arc.filler, reviewed.parent
            if not specific_parent or reviewed.claim.doubt or not specific_parent.key.endswith(" " + genus.key):
                continue
            if genus.classes and self._view.is_general(genus.key):
                head = OkrPhrase("concept", genus.key, genus.word, genus.classes)
                parent = self._senses.resolve_genus(
                    head, self._view.track_concept(specific_parent), document, definition
                )
                if (
                    specific_parent.parents is None
                    and not parent.rejected
                    and self._reviewer.is_parent_allowed(specific_parent, head)
                ):
                    self._add_link(specific_parent, parent, document, definition)
                    yield specific_parent, head, parent

    def _find_parent(
        self, genus: OkrPhrase, child: LinkedConcept, document: DocumentDraft, definition: DefinitionDraft
    ) -> tuple[LinkedConcept | None, TermSpan | None]:
        """Return the concept and span of the longest known name that ends in `genus`.

        If that is a name of `child` itself, only the child's own head word can be the parent.
        """
        is_circular = False
        aliases = _find_aliases(document, definition)
        if genus.key in aliases and not genus.spans:
            return None, None
        for span in genus.spans:
            candidate = self._view.get_concept(span.key)
            if candidate and span.key not in aliases and not candidate.rejected and not candidate.revived:
                if candidate.key.endswith(" " + child.key):
                    return None, None  # the sentence's term has lost a word: *thalassemia* is no *beta thalassemia*
                if candidate is not child and (not is_circular or child.key.endswith(span.key)):
                    return candidate, span
                is_circular = True
        if is_circular and not (child.key.endswith(" " + genus.key) and genus.classes):
            return None, None
        parent = self._senses.resolve_genus(genus, child, document, definition)
        return None if parent is child or parent.rejected else parent, None

    def _add_link(
        self,
        child: LinkedConcept,
        parent: LinkedConcept,
        document: DocumentDraft,
        definition: DefinitionDraft,
        genus: ReviewedClaim | None = None,
    ) -> None:
        """Record a link that `definition` states: by its `genus`, or else by a name within it."""
        if child.parents is not None:
            return
        ends, sentence_key = (child.id, parent.id), (child.id, parent.id, definition.quote.text)
        link = StatedLink(
            *ends,
            definition.confidence / (1 if genus else 2) + _SAME_HEAD_BONUS * child.key.endswith(" " + parent.key),
            int(sentence_key not in self._counted_sentences),
            is_topical=bool(genus) and not definition.is_incidental and is_own_article(child, document),
            is_explicit=bool(genus) and (definition.is_direct or definition.describes_body_part),
            is_accepted=genus is not None and (genus.review == ACCEPTED or definition.key in self._reviewed_keys),
        )
        self._counted_sentences.add(sentence_key)
        self.links[ends] = self.links[ends].merge(link) if ends in self.links else link


@lru_cache(1 << 8)
def _group_name_pairs(names: tuple[NameDraft, ...]) -> dict[int, list[tuple[str, str]]]:
    """Return the (term key, label key) pairs of `names` by the offset of their sentence. A glossary has thousands."""
    pairs = defaultdict(list)
    for name in names:
        pairs[name.quote.start].append((name.term.key, name.label.key))
    return pairs


def _find_aliases(document: DocumentDraft, definition: DefinitionDraft) -> set[str]:
    """Return the term's other names in the same sentence: *platelets (thrombocytes)* states no parent."""
    pairs = _group_name_pairs(document.names).get(definition.quote.start, ())
    aliases = {key for pair in pairs if definition.term.key in pair for key in pair}
    if (
        definition.is_incidental
        and not definition.text.lower().startswith(("a ", "an "))
        and definition.text.count(" ") < 4
    ):
        aliases.add(normalize_label(definition.text))
    return aliases


def _get_support_key(arc: OkrArc) -> object:
    """Return what two sentences must share to confirm `arc`: the relation, its heads and its negation."""
    filler = arc.filler
    heads = frozenset((argument.role, argument.filler.key) for argument in filler.arcs) if filler.modality else None
    return arc.role, filler.key, heads, arc.effective_modality.negated
