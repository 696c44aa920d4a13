"""The knowledge acquisition workbench (Mikheev and Finch, 1995): terms, word classes and patterns from running text."""
