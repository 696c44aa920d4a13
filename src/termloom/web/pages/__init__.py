"""The pages, one module for each section."""
