"""What can go wrong with a source. Only `GoneError` means that a thing does not exist."""

from coverfinder.base.address_keys import without_keys
from coverfinder.base.errors import CoverfinderError
from coverfinder.base.text import printable


class FetchError(CoverfinderError):
    """One address gave no usable answer this time."""

    code = "fetch_failed"


class GoneError(FetchError):
    """The server says that there is no such thing."""


class ForbiddenError(FetchError):
    """The server, robots.txt or the guard on private addresses does not allow this address."""


class StopError(CoverfinderError):
    """Asking this source for anything more in this run would be useless or rude."""

    code = "source_stopped"


class LoginError(StopError):
    code = "login_needed"


class CaptchaError(StopError):
    code = "captcha"


class PausedError(StopError):
    """The next run carries on from here."""


def quotable(message: str) -> str:
    """For a message that quotes a server or a file name, either of which may hold anything."""
    return printable(without_keys(message[:10_000])[:1000])
