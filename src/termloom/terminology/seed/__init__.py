"""Linking on top of a seed: a vocabulary of the user whose concepts keep their IRIs, labels and parents."""
