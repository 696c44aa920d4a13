"""Application of review decisions to definitions, terms, statements and mappings."""
