"""Online learning against adversaries.

The public names are listed in ``__init__.pyi``. Each is imported when it is first used.

>>> import olframe
>>> olframe.play("uniform", "random:n=8,rounds=100").error_rate
0.5
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
