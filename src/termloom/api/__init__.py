"""The public API, which the `termloom` package re-exports."""
