"""Knowledge base storage: documents and decisions in SQLite, and the derived RDF graph in Oxigraph."""
