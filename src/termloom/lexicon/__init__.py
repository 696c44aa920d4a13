"""The open-class lexicon: word forms, semantic classes and verb frames."""
