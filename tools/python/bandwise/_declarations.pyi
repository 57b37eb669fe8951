# The build writes this module from the public headers: see declare.py.
from typing import Any

ffi: Any
LIBRARY_NAME: str
