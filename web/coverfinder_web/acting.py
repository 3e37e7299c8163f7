"""Telling the history who is asking, and the client which entry its request has made."""

import re
import secrets
from contextlib import ExitStack
from urllib.parse import quote

from flask import Response, g, request

from coverfinder.catalogue.history.actors import TOKEN_HOLDER, Actor, acting_as, current_errand
from coverfinder.catalogue.history.entries import get_entry
from coverfinder_web.access import COOKIE
from coverfinder_web.context import catalogue

DEVICE_COOKIE = "coverfinder_device"  # tells paired browsers apart, and lets none in
ENTRY_HEADER, WHAT_HEADER = "Coverfinder-History-Id", "Coverfinder-History-What"

_DEVICE_LIFE_S = 400 * 24 * 3600
_DEVICE_ID = re.compile(r"[0-9a-f]{16}")
_DEVICE_NAMES = {  # by a word of the User-Agent header; the first that fits
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android phone",
    "Macintosh": "Mac",
    "Windows": "Windows PC",
    "CrOS": "Chromebook",
    "Linux": "Linux PC",
}


def begin_acting() -> None:
    g.acting = ExitStack()
    g.acting.enter_context(acting_as(TOKEN_HOLDER if _sends_token() else _device()))


def report_acting(response: Response) -> Response:
    if "acting" not in g or response.status_code >= 400:
        return response
    is_due = request.path == "/api/pair" or (g.get("is_new_device") and COOKIE in request.cookies)
    if "device_id" in g and is_due and request.path.startswith("/api/"):
        response.set_cookie(DEVICE_COOKIE, g.device_id, max_age=_DEVICE_LIFE_S, httponly=True, samesite="Strict")
    if entry_ids := current_errand().entry_ids:
        entry = get_entry(catalogue(), entry_ids[-1])
        response.headers.update({ENTRY_HEADER: str(entry.id), WHAT_HEADER: quote(entry.what)})
    return response


def end_acting(_error: BaseException | None) -> None:
    if "acting" in g:
        g.pop("acting").close()


def _sends_token() -> bool:
    return request.headers.get("Authorization", "").lower().startswith("bearer ")


def _device() -> Actor:
    g.device_id = request.cookies.get(DEVICE_COOKIE, "")
    if not _DEVICE_ID.fullmatch(g.device_id):
        g.device_id, g.is_new_device = secrets.token_hex(8), True
    name = next((name for word, name in _DEVICE_NAMES.items() if word in request.user_agent.string), "Browser")
    return Actor(f"device-{g.device_id}", f"{name} {g.device_id[:4]}")
