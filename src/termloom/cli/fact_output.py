"""Text forms of facts, which `facts` and `show` share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from termloom.storage.evidence import Source
    from termloom.storage.fact_entries import Fact


def format_qualifiers(fact: Fact) -> str:
    """Return the status of `fact` with its hedge, and whether it is contradicted or accepted."""
    status = "doubted" if fact.doubted else fact.status
    hedged_status = f"{status}: {fact.hedge}" if fact.hedge else status
    return ", ".join(filter(None, [hedged_status, "contradicted" * fact.contradicted, fact.review]))


def format_quotation(source: Source) -> str:
    """Return the sentence of `source` on one line, after any context that it depends on."""
    return " ".join(" … ".join([*getattr(source, "context", ()), source.sentence]).split())
