"""The table of medical synonyms, which `training/lexicon/derive_synonyms.py` derives from WordNet."""

from functools import cache
from pathlib import Path

SYNONYMS_PATH = Path(__file__).parent / "data" / "synonyms.txt"


@cache
def load_synonym_table() -> dict[str, str]:
    """Return a map from each listed name key to the key that represents its synonym set: the one of fewest words.

    >>> table = load_synonym_table()
    >>> table["whooping cough"] == table["pertussis"]
    True
    """
    lines = SYNONYMS_PATH.read_text("utf-8").splitlines()
    table: dict[str, str] = {}
    for keys in (line.split(", ") for line in lines if not line.startswith("#")):
        table |= dict.fromkeys(keys, min(keys, key=lambda key: key.count(" ")))
    return table
