"""Keeping a long-lived process small."""

import ctypes
import platform


def return_freed_memory() -> None:
    """glibc keeps freed blocks of up to 32 MB, and the next stage's arrays seldom fit into them."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
