"""Glossary export of definitions, and the coverage of their terms by an external vocabulary."""
