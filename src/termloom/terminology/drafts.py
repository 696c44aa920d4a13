"""The per-document part of linking. A store can run it in worker processes and cache the result."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import islice
from math import floor

from msgspec import Struct, msgpack
from msgspec.structs import replace

from termloom.corpus.document import TopicCode
from termloom.extraction.definitions.records import Definition, Name, NameKind, Quote
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_label
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.claims.builder import extract_claims
from termloom.terminology.claims.fragments import FRAGMENT_DOUBT, is_fragment
from termloom.terminology.claims.genus import STRUCTURE_NOUNS, can_be_parent_of_name
from termloom.terminology.claims.reliability import (
    find_definition_doubt,
    is_gloss,
    is_mention,
    is_particular,
    is_plausible_name,
    is_weak_source,
)
from termloom.terminology.claims.risk_checks import confirm_reading, select_best_reading
from termloom.terminology.decisions import ChooseReading, Decision
from termloom.terminology.display.model import DECISIVE_SCORE, compute_display_scores
from termloom.terminology.display.text import add_condition_genus, build_published_text
from termloom.terminology.facts.drafts import DocumentFacts, prepare_facts
from termloom.terminology.fingerprints import compute_fingerprint
from termloom.terminology.identity.display import to_display_form
from termloom.terminology.identity.semantic_groups import get_term_classes
from termloom.terminology.names import name_key
from termloom.terminology.okr import Claim, OkrPhrase
from termloom.terminology.records import DocumentRecord, ParsedDefinition

_EMPTY_DIGEST = blake2b(digest_size=8)
_WORD = re.compile(r"\w+")
_MIN_CLASSIFYING_CONFIDENCE = 0.9
_MAX_CACHED_SENTENCE_COUNT = 1 << 15


class ConceptLabel(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A label's `text`, with its `names.normalize_label` as `key` and its `names.name_key` as `lookup_key`.

    `is_case_certain` is false if the capitalization is a guess.
    """

    text: str
    key: str
    lookup_key: str
    is_case_certain: bool = True


class GenusSummary(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """Summary of a parent that a definition claims. `names` has the key of its head, then those of its spans.

    `narrowed` is set if the definition says more than the parent's name does.
    """

    names: tuple[str, ...]
    word: str
    classes: tuple[str, ...]
    definite: bool
    narrowed: bool


class DefinitionDraft(Struct, frozen=True, array_like=True, gc=False):
    """A definition with its claims, before it is assigned to a concept.

    `is_incidental` marks a gloss or a weak source. `is_particular` marks a definition of *the* or *this*
    term, or a mere mention. `introduced_names` pairs each name that the phrase introduces, and each
    lexicalized genus (*blood vessel*), with the head above it. `reading` is set if a reviewer chose it, and
    `wording` is the `compute_wording_key`. The
    claims stay encoded in `packed_claims`, since they are large and only `genera` is needed to find the concept.
    A store may replace those bytes by another buffer.
    """

    key: str
    term: ConceptLabel
    classes: tuple[str, ...]
    text: str
    quote: Quote
    confidence: float
    doubt: str
    is_incidental: bool
    is_particular: bool
    display_score: float
    parsed: bool
    packed_claims: bytes
    genera: tuple[GenusSummary, ...]
    introduced_names: tuple[tuple[ConceptLabel, OkrPhrase], ...]
    reading: str = ""
    wording: str = ""
    qualifier: str = ""
    reworded_text: str = ""

    @property
    def is_direct(self) -> bool:
        """Whether it is the main point of its sentence, and about its term in general."""
        return not (self.is_incidental or self.is_particular)

    @property
    def describes_body_part(self) -> bool:
        """Whether it has the form *The pancreas is a gland*, where *the* does not mean one case."""
        if self.is_incidental or self.classes[:1] != ("BodyPart",) or self.term.key in STRUCTURE_NOUNS:
            return False
        sentence = self.quote.text
        return sentence.startswith("The ") and (f" is {self.text}" in sentence or f" are {self.text}" in sentence)

    @property
    def is_confident_classification(self) -> bool:
        """Whether it is a confident sentence of the form *X is a Y*."""
        return self.is_direct and self.confidence >= _MIN_CLASSIFYING_CONFIDENCE and bool(self.genera)

    @property
    def is_glossary_entry(self) -> bool:
        """Whether it is an entry of a glossary, which `display_score` records."""
        return self.display_score > DECISIVE_SCORE / 2

    def get_published_text(self) -> str:
        """Return `reworded_text`, which is set where `text` does not read on its own, or else `text`."""
        return self.reworded_text or self.text

    def decode_claims(self) -> tuple[Claim, ...]:
        """Return the decoded claims, whose offsets count from the start of the sentence."""
        return _decode_claims(self.packed_claims)


_decode_claims = lru_cache(1 << 10)(msgpack.Decoder(tuple[Claim, ...]).decode)
_sentence_drafts: dict[int, DefinitionDraft] = {}
"""The drafts of recent definitions, by a fingerprint of the definition and its reading."""


class NameDraft(Struct, frozen=True, array_like=True, gc=False):
    """Another `label` for `term`, with its `kind` and the `quote` that gives it."""

    term: ConceptLabel
    label: ConceptLabel
    kind: NameKind
    quote: Quote


class DocumentDraft(Struct, frozen=True, array_like=True):
    """A document's definitions, names and facts. `topic` is the key of its topic or title.

    `fingerprint` hashes all the rest but `topic_codes`, which no cached result depends on.
    """

    id: str
    title: str
    url: str
    topic: str
    definitions: tuple[DefinitionDraft, ...]
    names: tuple[NameDraft, ...]
    facts: DocumentFacts
    fingerprint: int
    topic_codes: tuple[TopicCode, ...] = ()


def compute_digest(text: str) -> str:
    """Return a hash of `text` as 16 hexadecimal digits."""
    digest = _EMPTY_DIGEST.copy()  # faster than the constructor
    digest.update(text.encode("utf-8", "replace"))
    return digest.hexdigest()


def compute_definition_key(definition: Definition) -> str:
    """Return the key by which decisions refer to `definition`. Edits elsewhere in its document keep it."""
    return compute_digest("\n".join((definition.document, definition.term.casefold(), definition.text)))


def compute_wording_key(definition: Definition) -> str:
    """Return a digest of the term and words of `definition`, which is the same in every document."""
    return compute_digest(" ".join([name_key(definition.term), ":", *_WORD.findall(definition.text.casefold())]))


def compute_reading_key(meaning: MeaningGraph) -> str:
    """Return the key by which decisions refer to the reading `meaning`. Scores and offsets do not affect it."""
    lemmas = [f"{index} {node.lemma}" for index, node in enumerate(meaning.nodes)] + ["term"]
    edges = sorted(
        (lemmas[edge.head], edge.role, edge.preposition or "", lemmas[edge.dependent]) for edge in meaning.edges
    )
    return compute_digest(repr((edges, meaning.genus, [node.negated for node in meaning.nodes])))


def build_label(text: str, is_case_certain: bool = True) -> ConceptLabel:
    """Return the label for `text`. Unset `is_case_certain` if its capitalization is a guess."""
    return _build_label(text, is_case_certain)


@cache_analysis
def _build_label(text: str, is_case_certain: bool) -> ConceptLabel:
    return ConceptLabel(text, normalize_label(text), name_key(text), is_case_certain)


def prepare(record: DocumentRecord, decisions: Sequence[Decision] = ()) -> DocumentDraft:
    """Return the draft of `record`: the OKR of each definition's best reading, or the one `decisions` choose."""
    return prepare_records([record], decisions)[0]


def prepare_records(records: Sequence[DocumentRecord], decisions: Sequence[Decision] = ()) -> list[DocumentDraft]:
    """Return what `prepare` returns for each of `records` under `decisions`, in less time.

    Each stage runs on all of them, so that its code and data stay in the processor's cache.
    """
    chosen_readings = {
        decision.wording or decision.definition: decision.reading
        for decision in decisions
        if isinstance(decision, ChooseReading)
    }
    selections = [_select_reading(parsed, chosen_readings) for record in records for parsed in record.definitions]
    sentence_drafts = _build_sentence_drafts(
        [to_sentence_offsets(item.definition, item.meaning) for item in selections]
    )
    drafts = map(_build_definition_draft, selections, sentence_drafts, strict=True)
    return [_build_document_draft(record, list(islice(drafts, len(record.definitions)))) for record in records]


def _build_document_draft(record: DocumentRecord, drafts: list[DefinitionDraft]) -> DocumentDraft:
    names = {(name.term.key, name.label.key): name for name in reversed(list(_iter_name_drafts(record.names)))}
    expansions = {name.label.key: name.term for name in names.values() if name.kind == "abbreviation"}
    definitions: dict[str, DefinitionDraft] = {}
    for draft in drafts:
        if long_form := expansions.get(draft.term.key):
            text = add_condition_genus(draft.get_published_text(), long_form.text)
            draft = replace(draft, term=long_form, reworded_text="" if text == draft.text else text)
        existing = definitions.get(draft.key)
        if draft.term.key and (not existing or existing.confidence < draft.confidence):
            definitions[draft.key] = draft
    expanded_names = (
        NameDraft(expansions.get(name.term.key, name.term), name.label, name.kind, name.quote)
        for name in reversed(names.values())
    )
    content = (
        record.id,
        record.title,
        record.url,
        normalize_label(record.topic or record.title),
        tuple(definitions.values()),
        tuple(expanded_names),
        prepare_facts(record.topic, record.facts, {key: label.text for key, label in expansions.items()}),
    )
    return DocumentDraft(*content, compute_fingerprint(content), record.topic_codes)


def _iter_name_drafts(names: Sequence[Name]) -> Iterator[NameDraft]:
    for name in names:
        term, label = (build_label(*to_display_form(text, name.quote)) for text in (name.term, name.label))
        if is_plausible_name(name) and term.key and label.key and term.key != label.key:
            if is_acronym(term.text) and not is_acronym(label.text):
                term, label = label, term
            yield NameDraft(term, label, "abbreviation" if is_acronym(label.text) else name.kind, name.quote)


class _SelectedReading(Struct, frozen=True, gc=False):
    """A `definition` with its `key`, its `wording` key, its `meaning`, and the key of any `chosen_reading`."""

    definition: Definition
    key: str
    wording: str
    meaning: MeaningGraph | None
    chosen_reading: str


def _select_reading(parsed: ParsedDefinition, chosen_readings: dict[str, str]) -> _SelectedReading:
    definition, key = parsed.definition, compute_definition_key(parsed.definition)
    wording = compute_wording_key(definition)
    chosen_key = chosen_readings.get(wording) or chosen_readings.get(key)
    readings = [reading for reading in parsed.readings if chosen_key and compute_reading_key(reading) == chosen_key]
    meaning: MeaningGraph | None
    if readings:
        meaning = confirm_reading(readings[0], parsed.readings)
    else:
        meaning = select_best_reading(parsed.readings) if parsed.readings else None
    return _SelectedReading(definition, key, wording, meaning, chosen_key if chosen_key and readings else "")


def _build_definition_draft(selection: _SelectedReading, draft: DefinitionDraft) -> DefinitionDraft:
    definition = selection.definition
    return replace(
        draft,
        key=selection.key,
        quote=definition.quote,
        confidence=definition.confidence,
        display_score=DECISIVE_SCORE + draft.display_score / 4 if definition.is_glossary_entry else draft.display_score,
        reading=selection.chosen_reading,
        wording=selection.wording,
        qualifier=definition.qualifier,
    )


def to_sentence_offsets(definition: Definition, meaning: MeaningGraph | None) -> tuple[Definition, MeaningGraph | None]:
    """Return `definition` and `meaning` with sentence-relative offsets, so that repeats hit the cache."""
    shift, term_start = definition.quote.start, definition.term_start
    shifted = replace(
        definition,
        document="",
        quote=Quote(definition.quote.text, 0),
        start=definition.start - shift,
        end=definition.end - shift,
        term_start=None if term_start is None else term_start - shift,
        confidence=floor(definition.confidence * 20) / 20,
        words=(),
    )
    if meaning is None:
        return shifted, None
    nodes = [
        replace(node, start=node.start - shift, phrase=(node.phrase[0] - shift, node.phrase[1] - shift))
        for node in meaning.nodes
    ]
    unparsed = tuple((start - shift, end - shift) for start, end in meaning.unparsed)
    return shifted, replace(meaning, nodes=tuple(nodes), unparsed=unparsed)


def _build_sentence_drafts(readings: list[tuple[Definition, MeaningGraph | None]]) -> list[DefinitionDraft]:
    """Return the draft of each of `readings`, whose offsets count from their sentence. Articles repeat sentences."""
    keys = list(map(compute_fingerprint, readings))
    drafts = {key: draft for key in keys if (draft := _sentence_drafts.get(key))}
    new_readings = {key: reading for key, reading in zip(keys, readings, strict=True) if key not in drafts}
    definitions = [definition for definition, _ in new_readings.values()]
    claims = extract_claims(list(new_readings.values()))
    scores = compute_display_scores(definitions, claims)
    for key, definition_claims, score in zip(new_readings, claims, scores, strict=True):
        drafts[key] = _build_sentence_draft(*new_readings[key], definition_claims, score)
    if len(_sentence_drafts) > _MAX_CACHED_SENTENCE_COUNT:
        _sentence_drafts.clear()
    _sentence_drafts.update(drafts)
    return [drafts[key] for key in keys]


def _build_sentence_draft(
    definition: Definition, meaning: MeaningGraph | None, claims: tuple[Claim, ...], display_score: float
) -> DefinitionDraft:
    term = build_label(*to_display_form(definition.term, definition.quote))
    published_text = build_published_text(definition)
    return DefinitionDraft(
        "",
        term,
        get_term_classes(term.text),
        definition.hedge_prefix + definition.text,
        definition.quote,
        definition.confidence,
        find_definition_doubt(definition) or FRAGMENT_DOUBT * is_fragment(definition, meaning),
        is_gloss(definition) or is_weak_source(definition),
        is_particular(definition) or is_mention(definition),
        display_score,
        meaning is not None,
        msgpack.encode(claims),
        tuple(_iter_genera(claims, definition.text)),
        tuple(dict.fromkeys(_iter_introduced_names(claims, definition.quote))),
        reworded_text="" if published_text == definition.text else published_text,
    )


def _iter_genera(claims: tuple[Claim, ...], text: str) -> Iterator[GenusSummary]:
    for arc in (claim.arc for claim in claims if claim.arc.role == "isa"):
        parent = arc.filler
        narrowed = len(claims) > 1 + parent.label.count(" ") or " of " in text
        yield GenusSummary(parent.get_name_keys(), parent.word, parent.classes[:2], not arc.modality, narrowed)


def _iter_introduced_names(claims: tuple[Claim, ...], quote: Quote) -> Iterator[tuple[ConceptLabel, OkrPhrase]]:
    for claim in claims:
        if not claim.doubt:
            yield from _iter_nested_names(claim.arc.filler, quote, follows_noun=bool(claim.arc.preposition))
            if claim.arc.role == "isa" and not claim.arc.modality:
                yield from _iter_lexicalized_genus(claim.arc.filler, claims, quote)


def _iter_nested_names(
    phrase: OkrPhrase, quote: Quote, *, follows_noun: bool
) -> Iterator[tuple[ConceptLabel, OkrPhrase]]:
    for arc in phrase.arcs:
        is_naming = arc.role == "named" and not arc.modality and f"also called {arc.filler.word}" not in quote.text
        if is_naming and can_be_parent_of_name(phrase, arc.filler, follows_noun=follows_noun):
            head = OkrPhrase("concept", phrase.key, phrase.word, phrase.classes, phrase.label, spans=phrase.spans)
            yield build_label(*to_display_form(arc.filler.word, quote)), head
        yield from _iter_nested_names(
            arc.filler, quote, follows_noun=phrase.kind == "concept" and bool(arc.preposition)
        )


def _iter_lexicalized_genus(
    genus: OkrPhrase, claims: tuple[Claim, ...], quote: Quote
) -> Iterator[tuple[ConceptLabel, OkrPhrase]]:
    """Yield `genus` if the lexicon lists it and it is not compositional: *lymph node*, not *viral hepatitis*."""
    for span in filter(lambda span: load_lexicon().is_term(span.key), genus.spans):
        if any(span.start <= claim.arc.offset < span.end and claim.is_lexicalizable for claim in claims):
            text = quote.text[span.start : span.end]
            yield build_label(*to_display_form(text, quote)), OkrPhrase("concept", genus.key, genus.word, genus.classes)
            return
