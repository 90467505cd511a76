"""Installs Tandem's hooks in every Python that `tandem exec` starts, workers included.

Python imports only the first sitecustomize on its path, so this one then imports the next. Any
version of Python may read this file.
"""

import os
import sys

if sys.version_info >= (3, 9) and os.environ.get("TANDEM_COMMAND"):
    import _tandem_hooks

    _tandem_hooks.install()

_folder = os.path.dirname(os.path.abspath(__file__))
_entries = [entry for entry in sys.path if os.path.abspath(entry) == _folder]
sys.path[:] = [entry for entry in sys.path if entry not in _entries]
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
    # PyTorch, for one, gives its workers sys.path as their PYTHONPATH.
    sys.path[:0] = _entries
