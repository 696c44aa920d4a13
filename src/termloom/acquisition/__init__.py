"""Knowledge acquisition from the full text of a corpus: the workbench and taxonomy learning."""
