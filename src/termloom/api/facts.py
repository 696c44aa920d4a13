"""The facts of a knowledge base."""

from termloom.api.knowledge_base import KnowledgeBase
from termloom.core.files import StrPath
from termloom.storage.fact_entries import Fact as Fact
from termloom.storage.term_entries import UnknownTermError as UnknownTermError


def facts(
    term: str | None = None, kb: StrPath = "terminology", *, relation: str | None = None, value: str | None = None
) -> list[Fact]:
    """Return the published facts of `kb`, narrowed to a `term`, a `relation` and a `value` where these are given.

    See `KnowledgeBase.facts` for the order and the errors.
    """
    with KnowledgeBase(kb) as knowledge_base:
        return list(knowledge_base.facts(term, relation=relation, value=value))
