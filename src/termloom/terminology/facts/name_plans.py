"""The choice of the name that each name in facts stands for. It needs only the keys of the named concepts.

A name stands for the first of these: a concept that texts define or name; the name that its sentences usually gloss
it with; a concept of its own, if it is a topic, a term of a fact, a listed noun or a frequent name. Any other name is
an instance of the longest phrase in it that stands for a concept.
"""

from collections.abc import Mapping, Set

from msgspec import Struct

from termloom.lexicon.table import load_lexicon
from termloom.terminology.facts import name_forms
from termloom.terminology.facts.usage import NO_USAGE, NameUsage
from termloom.terminology.identity.name_comparison import are_distinct_terms

MIN_TERM_SENTENCE_COUNT = 3
"""The number of distinct sentences from which an undefined name that facts use is a term."""
MIN_GLOSS_FRACTION = 0.4
"""A name that is glossed in fewer of its sentences is broader than the gloss, as *liver damage* is for cirrhosis."""


class NamePlan(Struct, frozen=True, gc=False):
    """A name stands for the concept named `concept_key` or, if `instance_key` is set, for an instance of it.

    `usage` is that of the name after synonyms are resolved. `dependencies` are the keys that were looked up among
    those of the named concepts.
    """

    concept_key: str
    instance_key: str
    usage: NameUsage
    dependencies: tuple[str, ...]


class NamePlanner:
    """Planner that recomputes only the plans that depend on a key that was added or removed since its last call."""

    def __init__(self) -> None:
        self.clear_cache()

    def clear_cache(self) -> None:
        """Discard the plans of earlier calls."""
        self._usage: Mapping[str, NameUsage] = {}
        self._named_keys: Set[str] = frozenset()
        self._plans: dict[str, NamePlan] = {}

    def plan_names(self, usage: Mapping[str, NameUsage], named_keys: Set[str]) -> dict[str, NamePlan]:
        """Return the plan of each key in `usage`, in order. `named_keys` are the names that denote a concept."""
        builder = _PlanBuilder(usage, named_keys)
        if usage is not self._usage:
            self._plans = {key: builder.build_plan(key) for key in usage}
        elif changed_keys := set(named_keys ^ self._named_keys):
            self._plans = self._plans | {
                key: builder.build_plan(key)
                for key, plan in self._plans.items()
                if not changed_keys.isdisjoint(plan.dependencies)
            }
        self._usage, self._named_keys = usage, named_keys
        return self._plans


class _PlanBuilder:
    def __init__(self, usage: Mapping[str, NameUsage], named_keys: Set[str]) -> None:
        self._usage, self._named_keys = usage, named_keys
        self._dependencies: list[str] = []
        self._heads: dict[str, tuple[str, bool, list[str]]] = {}

    def build_plan(self, key: str) -> NamePlan:
        """Return the plan of the name `key`."""
        key, is_concept, dependencies = self._heads.get(key) or self._resolve_name(key)
        usage = self._usage.get(key, NO_USAGE)
        head_key = ""
        # The head is the longest phrase in the name that stands for a concept, or else the shortest.
        for phrase in () if is_concept else name_forms.list_head_keys(key, usage.head):
            if (head := self._heads.get(phrase)) is None:
                head = self._heads[phrase] = self._resolve_name(phrase)
            head_key, dependencies = head[0], dependencies + head[2]
            if head[1]:
                break
        return NamePlan(head_key or key, head_key and key, usage, tuple(dependencies))

    def _resolve_name(self, key: str) -> tuple[str, bool, list[str]]:
        """Return the established synonym of `key`, whether that stands for a concept, and the keys looked up."""
        if key in self._named_keys:
            return key, True, [key]
        self._dependencies = []
        key = self._resolve_synonyms(key)
        return key, self._is_named(key) or self._has_own_concept(key), self._dependencies

    def _is_named(self, key: str) -> bool:
        self._dependencies.append(key)
        return key in self._named_keys

    def _resolve_synonyms(self, key: str) -> str:
        """Return the most established name that `key` is equated with, by word order or by glosses."""
        if self._is_established(key):
            return key
        compound_key = name_forms.to_compound_key(key)
        if compound_key and (compound_key in self._usage or self._is_named(compound_key)):
            return self._resolve_synonyms(compound_key)
        usage = self._usage.get(key, NO_USAGE)
        if not usage.gloss_counts:
            return key
        other_key = min(usage.gloss_counts, key=lambda other: (-usage.gloss_counts[other], self._get_rank(other)))
        is_synonym = (
            usage.gloss_counts[other_key] >= MIN_GLOSS_FRACTION * usage.sentence_count
            and self._get_rank(other_key) < self._get_rank(key)
            and (" " in key or usage.gloss_counts[other_key] > 1)  # One word is often glossed by a related one.
            and not are_distinct_terms(key, other_key)
            and name_forms.can_be_gloss(key, other_key)
        )
        return self._resolve_synonyms(other_key) if is_synonym else key

    def _is_established(self, key: str) -> bool:
        return self._usage.get(key, NO_USAGE).is_topic or self._is_named(key)

    def _get_rank(self, key: str) -> tuple[bool, bool, int, float, str]:
        """Return a sort key that puts established, unabbreviated, short and technical names first."""
        return not self._is_established(key), key.isupper(), key.count(" "), load_lexicon().zipf(key), key

    def _has_own_concept(self, key: str) -> bool:
        usage = self._usage.get(key, NO_USAGE)
        if name_forms.is_listed_noun(key):
            return True
        if not (usage.is_subject or usage.sentence_count >= MIN_TERM_SENTENCE_COUNT):
            return False
        is_graded_term = name_forms.starts_with_attribute(key) and not name_forms.is_vague_name(key.partition(" ")[2])
        return name_forms.is_concept_name(key) and (usage.is_subject or not is_graded_term)
