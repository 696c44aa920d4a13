"""Mappings from terms to the concepts of a target. docs/alignment.md explains the method."""
