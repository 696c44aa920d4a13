"""One module per command, named after it, that defines a click object called `command`."""
