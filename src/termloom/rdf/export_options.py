"""The options that all export formats share."""

from dataclasses import dataclass
from functools import cached_property

from termloom.core.rdf_terms import NAMESPACES
from termloom.terminology.vocabulary import prefixes


@dataclass(frozen=True)
class ExportOptions:
    """Metadata of an export, whose IRIs start with `base` in place of the knowledge base's `stored_base`.

    `license` is an IRI or a name. Unless `has_sources` is set, file names, URLs and quotations are left out.
    """

    stored_base: str
    base: str
    title: str
    license: str
    version: str
    has_sources: bool

    @cached_property
    def _local_prefixes(self) -> tuple[str, ...]:
        namespaces = (iri for prefix, iri in prefixes(self.stored_base).items() if prefix not in NAMESPACES)
        return f"<{self.stored_base}scheme>", *(f"<{namespace}" for namespace in namespaces)

    def rebase_node(self, node: str) -> str:
        """Return the N-Triples term `node` under `base` if it is one of the terminology's own IRIs, else unchanged.

        A vocabulary or a mapped term may also start with `stored_base`, and does not move.
        """
        return f"<{self.base}{node[len(self.stored_base) + 1 :]}" if node.startswith(self._local_prefixes) else node
