"""What a set of documents says about each name, collected once for all tests of identity."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from termloom.nlp.normalization import normalize_label
from termloom.terminology.analysis_cache import cache_analysis
from termloom.terminology.drafts import ConceptLabel, DocumentDraft, build_label
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.identity.concepts import SourcedDefinition, SourcedName
from termloom.terminology.identity.term_names import find_term_doubt, has_usable_names

_MAX_GLOSS_SPACE_COUNT = 4


class NameStatistics(Struct):
    """Indexes by name key.

    `labels` has the names that are defined, given another name, or the topic of a document. `definitions` omits the
    doubtful ones. `glosses` has the definitions whose whole text is the name, `namings` the sentences that give it
    another name, and `expansions` the long forms of an abbreviation. `child_keys` has the terms that a full
    definition makes a kind of it. `usage` describes its use in facts.
    """

    labels: dict[str, ConceptLabel]
    definitions: dict[str, list[SourcedDefinition]]
    topic_documents: dict[str, list[DocumentDraft]]
    glosses: dict[str, list[SourcedDefinition]]
    namings: dict[str, list[SourcedName]]
    expansions: dict[str, set[str]]
    child_keys: dict[str, set[str]]
    usage: Mapping[str, NameUsage]

    def count_uses(self, key: str) -> int:
        """Return the number of documents about the name `key`, of terms under it, and of its sentences in facts."""
        usage = self.usage.get(key)
        sentence_count = usage.sentence_count if usage else 0
        return len(self.topic_documents.get(key, ())) + len(self.child_keys.get(key, ())) + sentence_count

    def has_own_description(self, key: str) -> bool:
        """Return whether the name `key` is the topic of a document, or has a definition that is no gloss."""
        return key in self.topic_documents or any(not item.is_incidental for _, item in self.definitions.get(key, ()))


@cache_analysis
def _normalize_gloss(text: str) -> str:
    return normalize_label(text)


def get_gloss_key(text: str) -> str:
    """Return the name key of the definition `text`, or "" if it is too long for a name or has an indefinite article."""
    if text.count(" ") > _MAX_GLOSS_SPACE_COUNT or text[:3].lower().startswith(("a ", "an ")):
        return ""
    return _normalize_gloss(text)


def collect_name_statistics(documents: Sequence[DocumentDraft], usage: Mapping[str, NameUsage]) -> NameStatistics:
    """Return the statistics of `documents`, which are sorted by id, and whose facts have the name `usage`."""
    labels: dict[str, ConceptLabel] = {}
    definitions, glosses = (
        defaultdict[str, list[SourcedDefinition]](list),
        defaultdict[str, list[SourcedDefinition]](list),
    )
    topic_documents, namings = defaultdict[str, list[DocumentDraft]](list), defaultdict[str, list[SourcedName]](list)
    expansions, child_keys = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for document in documents:
        if document.facts.topic_key:
            topic_documents[document.facts.topic_key].append(document)
        for definition in document.definitions:
            if definition.doubt or find_term_doubt(definition):
                continue
            labels.setdefault(definition.term.key, definition.term)
            definitions[definition.term.key].append((document, definition))
            if gloss_key := get_gloss_key(definition.text):
                glosses[gloss_key].append((document, definition))
            for genus in definition.genera:
                for key in genus.names if genus.narrowed or not gloss_key else ():
                    if key != gloss_key:
                        child_keys[key].add(definition.term.key)
        for name in filter(has_usable_names, document.names):
            labels.setdefault(name.term.key, name.term)
            if name.kind == "abbreviation":
                expansions[name.label.key].add(name.term.key)
            else:
                namings[name.term.key].append((document, name))
    labels |= {key: build_label(usage[key].text) for key in topic_documents if key not in labels}
    return NameStatistics(
        labels,
        dict(definitions),
        dict(topic_documents),
        dict(glosses),
        dict(namings),
        dict(expansions),
        dict(child_keys),
        usage,
    )
