"""The semantic constraints (C_i): SHACL shapes compiled to a lookup table."""

from termloom.core.compilation import prefer_compiled_modules

prefer_compiled_modules(__name__, __path__)
