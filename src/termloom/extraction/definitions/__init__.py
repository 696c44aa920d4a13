"""DEFINDER: extraction of definitions, synonyms and abbreviations from running text."""
