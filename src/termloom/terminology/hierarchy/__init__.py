"""Resolution of genus words to parent concepts, and the acyclic is-a graph."""
