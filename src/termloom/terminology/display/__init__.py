"""The choice of the definition that a term displays."""
