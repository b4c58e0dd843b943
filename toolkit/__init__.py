"""Learn models of black-box systems by asking them questions.

The public names are listed in ``__init__.pyi``, and each is imported when it is first used. So is
that list, since the command line cannot handle Ctrl-C until this module has run.
"""


def _attach() -> dict:
    """Replace the two functions below by those that import on first use."""
    import lazy_loader

    attached = lazy_loader.attach_stub(__name__, __file__)
    globals().update(zip(("__getattr__", "__dir__", "__all__"), attached))
    return globals()


def __getattr__(name: str) -> object:
    names = _attach()
    return names[name] if name in names else names["__getattr__"](name)


def __dir__() -> list[str]:
    return _attach()["__dir__"]()
