"""The kinds of decision that `termloom.decide` takes."""

from termloom.terminology.decisions import *  # noqa: F403
