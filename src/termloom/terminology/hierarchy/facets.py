"""Sites and natures, such as *kidney* and *inherited*, with their synonyms and what is broader than each."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

FACETS_PATH = Path(__file__).parent / "data" / "facets.txt"

_SITE_SUFFIX_PATTERN = re.compile(r"(?:itis|opathy|o(?:blast|carcin)oma)$")
"""Before these stands the site, as in *nephritis*. Before other suffixes it often does not, as in *keratosis*."""


class FacetTable:
    """The facets parsed from `text`.

    `synonyms` maps a modifier to the facet that it names, and `indicators` also to one that it implies.
    """

    def __init__(self, text: str) -> None:
        self.sites: set[str] = set()
        self.synonyms: dict[str, str] = {}
        self.indicators: dict[str, str] = {}
        self._parents: dict[str, list[str]] = {}
        self._site_by_root: dict[str, str] = {}
        section = ""
        for line in text.splitlines():
            if line.startswith("["):
                section = line
            elif line and not line.startswith("#"):
                forms, _, broader = line.partition(" < ")
                synonyms, _, indicators = forms.partition(" | ")
                name = _split_list(synonyms)[0]
                self.synonyms |= dict.fromkeys(_split_list(synonyms), name)
                for form in _split_list(synonyms) + _split_list(indicators):
                    (self._site_by_root if form.endswith("-") else self.indicators)[form.removesuffix("-")] = name
                self._parents[name] = _split_list(broader)
                if section == "[site]":
                    self.sites.add(name)
        self.multiword_starts = {form.split()[0] for form in self.indicators if " " in form}
        self.expand_facet = lru_cache(None)(self._expand_facet)

    def _expand_facet(self, facet: str) -> tuple[str, ...]:
        """Return `facet` and all broader facets, nearest first. A word that is no facet is returned alone."""
        ancestors = (ancestor for parent in self._parents.get(facet, ()) for ancestor in self.expand_facet(parent))
        return tuple(dict.fromkeys((facet, *ancestors)))

    def __contains__(self, word: str) -> bool:
        return word in self._parents

    def __iter__(self) -> Iterator[str]:
        return iter(self._parents)

    def get_parents(self, facet: str) -> list[str]:
        """Return the facets that are directly broader than `facet`."""
        return self._parents[facet]

    def get_root_sites(self, site: str) -> set[str]:
        """Return the broadest sites that contain `site`."""
        return {ancestor for ancestor in self.expand_facet(site) if not self._parents[ancestor]}

    def infer_site(self, word: str) -> str | None:
        """Return the one site that the morphemes of `word` denote, or None: *liver* for *hepatitis*."""
        stem, suffix_count = _SITE_SUFFIX_PATTERN.subn("", word)
        endings = (stem[start:] for start in range(len(stem) * suffix_count) if not start or stem[start - 1] in "iory")
        return next(filter(None, map(self._site_by_root.get, endings)), None)


def _split_list(text: str) -> list[str]:
    return text.split(", ") if text else []


def format_class_label(facet: str, head: str = "disease") -> str:
    """Return the label of the class with `facet` and `head`, such as *X-linked disease*."""
    return f"{re.sub('^[xy] ', lambda letter: letter[0][0].upper() + '-', facet)} {head}"


@cache
def load_facets() -> FacetTable:
    """Return the facet table in `FACETS_PATH`, which is read once."""
    return FacetTable(FACETS_PATH.read_text("utf-8"))
