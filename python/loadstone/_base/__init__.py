"""What every other layer uses: errors, options, memory limits and labelled tables."""

from loadstone._base.core import call_core
from loadstone._base.errors import InputError, NotAvailableError, listing, name_columns, warn_caller
from loadstone._base.extras import needing
from loadstone._base.memory import require_memory
from loadstone._base.messages import Message, Option
from loadstone._base.types import Floats, Labels, MissingCodes, PerColumn, Series

__all__ = [
    "Floats", "InputError", "Labels", "Message", "MissingCodes", "NotAvailableError", "Option",
    "PerColumn", "Series", "call_core", "listing", "name_columns", "needing", "require_memory",
    "warn_caller",
]  # fmt: skip
