"""Question answering: parse a question, translate it to a graph pattern and SPARQL, and build answers."""
