"""Turn health articles into an RDF terminology, with the sentence behind every statement.

The names in `__init__.pyi` are the public API, which docs/api.md describes. Each is imported when first used, so that a
command loads only what it needs.
"""


def __getattr__(name: str) -> object:
    """Attach the public API on first use, so that importing the package runs no other module."""
    import lazy_loader

    get_attribute, _, public_names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=get_attribute, __all__=public_names)
    return public_names if name == "__all__" else get_attribute(name)


def __dir__() -> list[str]:
    from termloom import __all__ as public_names

    return list(public_names)
