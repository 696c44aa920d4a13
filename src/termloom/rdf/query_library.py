"""The named queries in `queries/`. A file's first line is its summary, and `$term` is bound to a name key."""

import re
from dataclasses import dataclass

from termloom.core.resources import QUERIES_DIRECTORY
from termloom.rdf import sparql


@dataclass(frozen=True, slots=True)
class NamedQuery:
    name: str
    summary: str
    parameters: tuple[str, ...]
    text: str


def load_named_queries() -> dict[str, NamedQuery]:
    """Return the bundled queries by name. The query for `okr:causedBy` is named `relations/caused-by`."""
    queries = {}
    for path in [*sorted(QUERIES_DIRECTORY.glob("*.rq")), *sorted(QUERIES_DIRECTORY.glob("relations/*.rq"))]:
        name, text = re.sub("(?=[A-Z])", "-", path.stem).lower(), path.read_text("utf-8")
        name = f"relations/{name}" if path.parent != QUERIES_DIRECTORY else name
        queries[name] = NamedQuery(
            name, text.partition("\n")[0].lstrip("# "), tuple(sparql.find_parameters(text)), text
        )
    return queries
