"""Readers that convert input files to documents."""
