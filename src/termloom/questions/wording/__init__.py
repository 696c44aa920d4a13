"""Recognition of everyday wordings, which are restated as plain questions for the grammar."""
