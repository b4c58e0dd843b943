"""What models alone can tell: how two differ, whether one keeps a property, and what stands out.

The names are listed in ``__init__.pyi``, and each is imported when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
