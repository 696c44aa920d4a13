"""The last match of a question that has no answer: its words in the defining sentence of a term."""
