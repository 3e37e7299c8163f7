"""What to tell the user about an exception."""

import errno

from coverfinder.base.errors import CoverfinderError, Problem

DISK_FULL = Problem("disk_full", "The disk that holds the library is full. Free some space, then try again.")
UNEXPECTED = Problem("internal", "Something went wrong inside coverfinder. The output of `serve` has the details.")


def problem_of(error: BaseException) -> Problem:
    if isinstance(error, CoverfinderError):
        return Problem.of(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return UNEXPECTED
