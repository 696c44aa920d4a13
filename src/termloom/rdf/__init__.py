"""RDF interoperability: export, SPARQL queries, SHACL validation, OWL reasoning and remote triplestores."""
