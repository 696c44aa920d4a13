"""Facts of the built-in relations: the network's candidates and the frames' evidence, combined into a confidence."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice

from msgspec import Struct

from termloom.extraction.discourse.coreference import IN_NAME
from termloom.extraction.discourse.topic import CONDITION_CLASSES
from termloom.extraction.facts.candidates import MIN_WORD_LOGIT, Candidate, build_candidates
from termloom.extraction.facts.evidence import ScoredProposal, TermLink, compute_word_features
from termloom.extraction.facts.features import PassageEncoder
from termloom.extraction.facts.frame_evidence import SHORT_SENTENCE_WORDS, FrameEvidence, LinkedMatch
from termloom.extraction.facts.network import FactNetwork, WordScore
from termloom.extraction.facts.passages import Passage, is_inferred_section, is_term_named
from termloom.extraction.facts.subtypes import find_subtype_phrase
from termloom.extraction.facts.values import get_term_classes
from termloom.extraction.facts.word_lists import DATA_DIRECTORY
from termloom.grammar.semantics.interpreter import Interpreter
from termloom.lexicon.table import load_lexicon

NETWORK_PATH, CALIBRATION_PATH = DATA_DIRECTORY / "scorer.onnx", DATA_DIRECTORY / "calibration.json"

_LINK_ORDER: tuple[TermLink, ...] = ("name", "anaphor", "implied", "other", "context")
_LINK_FEATURES = {link: f"link={link}" for link in _LINK_ORDER}
_TYPICAL_SENTENCE_COUNT = 25


class _SentencePlan(Struct, gc=False):
    """The `candidates` of the sentence at `position` of its passage, and the `item_matches` of its list's introduction.

    If the sentence `needs_parse`, its own `matches` are set later.
    """

    position: int
    candidates: list[Candidate]
    item_matches: Sequence[LinkedMatch]
    needs_parse: bool
    matches: Sequence[LinkedMatch] = ()


class FactScorer:
    """Proposes and scores the facts of passages. `interpreter` parses the sentences that have a likely value."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._lexicon, self._network, self._frames = interpreter.lexicon, _load_network(), FrameEvidence(interpreter)
        feature_ids = self._network.feature_ids
        self._encoder = PassageEncoder(lambda name: feature_ids.get(name, 0), interpreter.lexicon)
        self._weights: dict[str, float] = json.loads(CALIBRATION_PATH.read_bytes())

    def propose_facts(self, documents: Sequence[Sequence[Passage]]) -> list[list[list[ScoredProposal]]]:
        """Return the proposals of each passage of each of `documents`.

        Each stage runs on all `documents`, so that its code and data stay in the processor's cache.
        """
        passages = [passage for document in documents for passage in document]
        encoded = iter(self._encoder.encode_passages(passages))
        encoded_documents = [list(islice(encoded, len(document))) for document in documents]
        scores: list[defaultdict[int, list[WordScore]]] = [defaultdict(list) for _ in passages]
        for score in self._network.score_words(encoded_documents, MIN_WORD_LOGIT):
            scores[score.passage][score.sentence].append(score)
        plans = [list(self._iter_plans(*pair)) for pair in zip(passages, scores, strict=True)]
        for passage, passage_plans in zip(passages, plans, strict=True):
            for plan in passage_plans:
                if plan.needs_parse:
                    words = passage.sentences[plan.position].words
                    plan.matches = self._frames.match_sentence(passage, words, plan.candidates)
        proposals = map(self._propose_in_passage, passages, plans, strict=True)
        return [list(islice(proposals, len(document))) for document in documents]

    def compute_confidence(self, features: Mapping[str, float]) -> float:
        """Return the probability that a proposal with `features` is right."""
        logit = 0.0
        for name, value in features.items():
            logit += self._weights.get(name, 0.0) * value
        return 1 / (1 + math.exp(-logit))

    def _iter_plans(self, passage: Passage, scores_by_sentence: dict[int, list[WordScore]]) -> Iterator[_SentencePlan]:
        """Yield the plans of the sentences of `passage` that may have a fact, given the words' `scores_by_sentence`."""
        lead_matches: dict[tuple[int, bool], list[LinkedMatch]] = {}
        for position, sentence in enumerate(passage.sentences):
            (context, words), scores = sentence, scores_by_sentence.get(position)
            if not scores and len(words) > SHORT_SENTENCE_WORDS:
                continue
            if (context.status != "asserted" and not context.is_negated) or (
                context.sentence.start in passage.foreign_starts and not is_term_named(words, passage.names)
            ):
                continue
            item_matches: Sequence[LinkedMatch] = ()
            candidates = []
            if scores:
                is_item = context.is_list_item and context.sentence.block_kind
                if is_item and (leads := context.introductions or context.headings[-1:]):
                    key = (leads[0].start, bool(context.introductions))
                    if key not in lead_matches:
                        lead_matches[key] = self._frames.match_list_lead(passage, leads[0], key[1])
                    item_matches = lead_matches[key]
                list_relations = {match.relation for match, link in item_matches if link != "other"}
                candidates = build_candidates(passage, sentence, scores, list_relations, self._lexicon)
            needs_parse = self._frames.needs_parse(passage, words, candidates)
            if candidates or needs_parse:
                yield _SentencePlan(position, candidates, item_matches, needs_parse)

    def _propose_in_passage(self, passage: Passage, plans: list[_SentencePlan]) -> list[ScoredProposal]:
        if not plans:
            return []
        features = {
            "mention": passage.kind == "mention",
            "no condition": not _is_possible_condition(passage.term),
            "passage size": math.log(max(len(passage.sentences) / _TYPICAL_SENTENCE_COUNT, 1.0)),
        }
        nonzero_features = {name: value for name, value in features.items() if value}
        return [scored for plan in plans for scored in self._propose_in_sentence(passage, plan, nonzero_features)]

    def _propose_in_sentence(
        self, passage: Passage, plan: _SentencePlan, passage_features: dict[str, float]
    ) -> Iterator[ScoredProposal]:
        position, candidates, matches = plan.position, plan.candidates, plan.matches
        context, words = sentence = passage.sentences[position]
        is_mention, is_named = passage.kind == "mention", IN_NAME in passage.names.mark_words(words)
        is_inferred = is_inferred_section(passage)
        if matches:
            candidates = self._frames.add_reliable_matches(passage, sentence, candidates, matches)
        subtype = find_subtype_phrase(words, passage.names) if candidates and is_named and not is_mention else ""
        for candidate in candidates:
            proposal, link = candidate.proposal, _LINK_ORDER[-1]
            if matches or plan.item_matches:
                own_matches = [pair for pair in matches if pair[0].value in proposal.value.indexes]
                if own_matches and proposal.trigger is None:
                    proposal.trigger = own_matches[0][0].trigger
                links = [link for match, link in (*own_matches, *plan.item_matches) if match.family == proposal.family]
                link = min(links, key=_LINK_ORDER.index, default=link)
            if (
                is_mention
                and link != "name"
                and (link in ("other", "context") or not (position or (link == "anaphor" and passage.has_subject)))
            ):
                continue
            if is_inferred and (link == "context" or (link == "other" and not context.introductions)):
                continue
            if is_mention and not is_named:
                proposal.antecedent = passage.sentences[0].context.sentence
            proposal.subtype = subtype
            features = compute_word_features(proposal, candidate.logit)
            features |= passage_features
            features[_LINK_FEATURES[link]], features["extent"] = 1.0, candidate.extent_probability
            if is_named:
                features["named"] = 1.0
            if not candidate.is_scored:
                features["frame only"] = 1.0
            if candidate.second_logit > MIN_WORD_LOGIT:
                features["rival logit"] = min(candidate.second_logit, 2.0) - MIN_WORD_LOGIT
            if is_inferred and link != "name":
                features["section position"] = math.log1p(position)
            # Where a frame names the term, the assertion analysis knows the scope of a negation better.
            is_denied = None if link == "name" and candidate.is_denied else candidate.is_denied
            yield ScoredProposal(proposal, candidate.logit, features, is_denied, passage.kind, link, is_named)


@lru_cache(maxsize=1 << 8)
def _is_possible_condition(term: str) -> bool:
    """Return whether the lexicon lacks `term`, or allows it to be a condition, unlike *safety* or *exercise*."""
    classes = get_term_classes(term, load_lexicon())
    return not classes or not CONDITION_CLASSES.isdisjoint(classes)


@cache
def _load_network() -> FactNetwork:
    return FactNetwork(NETWORK_PATH)
