"""The least generality of a displayed definition. Commands import these without the model."""

MIN_GENERALITY = 0.65
MIN_ALTERNATIVE_GENERALITY = 0.88
"""The limit for a further definition that is shown beside the displayed one."""
MIN_DIRECT_GENERALITY = 0.3
"""The limit for a sentence that is about the term, in an article that is not."""
MIN_CLASSIFYING_GENERALITY = 0.15
"""The same for a confident sentence of the form *X is a Y*."""
MIN_OWN_GENERALITY = 0.1
"""The limit in an article about the term."""
