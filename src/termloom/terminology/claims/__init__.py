"""Conversion of one parsed definition into claims about its term, with the checks that flag doubtful ones."""
