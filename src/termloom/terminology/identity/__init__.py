"""Concept identity: synonym grouping, word senses, labels and stable ids."""
