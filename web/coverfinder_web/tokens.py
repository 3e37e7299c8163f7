"""The access token, and the two things derived from it: a paired browser's cookie and a short-lived pairing code."""

import hmac
import re
import secrets

from itsdangerous import TimestampSigner

from coverfinder.base.errors import InvalidInputError
from coverfinder.base.files import replacing
from coverfinder.base.settings import Settings

PAIRING_CODE_LIFE_S = 15 * 60
MIN_TOKEN_LENGTH = 16

_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that reads as something else
_LENGTH = 20  # 99 bits


def current_token(settings: Settings) -> str:
    """Read afresh each time, so that a new token holds at once in a running service."""
    if settings.token is None:
        path = settings.folder.root / "token"
        return (path.read_text().strip() if path.exists() else "") or new_token(settings)
    if len(settings.token) < MIN_TOKEN_LENGTH or not re.fullmatch(r"[!-~]+", settings.token):
        raise InvalidInputError(
            f"COVERFINDER_TOKEN needs at least {MIN_TOKEN_LENGTH} ASCII letters, digits or signs, and no spaces"
        )
    return settings.token


def new_token(settings: Settings) -> str:
    if settings.token is not None:
        raise InvalidInputError("the token comes from COVERFINDER_TOKEN: change it there, and restart `serve`")
    token = _in_groups("".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH)))
    path = settings.folder.create().root / "token"
    with replacing(path) as file:
        file.write(f"{token}\n".encode())
    path.chmod(0o600)
    return token


def cookie_for(token: str) -> str:
    return hmac.new(token.encode(), b"paired browser", "sha256").hexdigest()


def pairing_code(token: str) -> str:
    """Stands in for the token where output may end up in a log."""
    return TimestampSigner(token).sign("pair").decode()


def pairs(typed: str, token: str) -> bool:
    """Whether this is a live pairing code or the token, which people may type with any spacing or capitals."""
    return (
        same(typed.strip(), token)
        or same(_in_groups(re.sub(r"[\W_]", "", typed.lower())), token)
        or (typed.isascii() and TimestampSigner(token).validate(typed, max_age=PAIRING_CODE_LIFE_S))
    )


def same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())


def _in_groups(letters: str) -> str:
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))
