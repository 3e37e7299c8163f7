"""`coverfinder serve` and `coverfinder token`. They import late, since `--help` loads this module."""

import io
import os
import sys
from functools import partial
from urllib.parse import urlsplit

import click

from coverfinder.base.settings import Settings
from coverfinder.commands.output import say
from coverfinder_web.addresses import listen, pairing_url, reachable_url
from coverfinder_web.tokens import PAIRING_CODE_LIFE_S, current_token, new_token, pairing_code

_ALL_INTERFACES = "0.0.0.0"
_PORT = 8420


def _origin(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise click.BadParameter("give an address without a path, such as https://books.example.org")
    return f"{parts.scheme}://{parts.netloc}"


url_option = click.option(
    "--url",
    envvar="COVERFINDER_URL",
    show_envvar=True,
    callback=_origin,
    help="The address that phones use, if it is not this machine's own: behind a proxy, or in a container.",
)


@click.command()
@click.option("--host", default=_ALL_INTERFACES, help="Where to listen. By default, on the local network.")
@click.option("--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True)
@url_option
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True, help="Photos to match at once.")
@click.option("--web-only", is_flag=True, help="Run only the web server, where Redis and the workers run apart.")
@click.option("--listener", type=int, hidden=True, help="The descriptor of a socket that is already listening.")
@click.pass_obj
def serve(
    settings: Settings, host: str, port: int, url: str | None, workers: int, web_only: bool, listener: int | None
) -> None:
    """Run the phone app: Redis, the workers, the scheduler and the web server. Ctrl-C stops them."""
    os.umask(0o077)
    if listener is None:  # else the `serve` that started this part has seen to it
        root = settings.folder.create().root
        if root.stat().st_uid == os.getuid():
            root.chmod(0o700)
        current_token(settings)
    if web_only:
        from coverfinder_web.app import create_app
        from coverfinder_web.serving.web_server import WebServer

        app = create_app(settings, url or reachable_url(host, port))
        WebServer(app, listen(host, port).detach() if listener is None else listener).run()
    else:
        from coverfinder_web.serving.service import run_service

        run_service(settings, host, port, url, workers, partial(_announce, settings))


@click.command()
@click.option("--new", "renew", is_flag=True, help="Replace it. Every phone and script must then pair again.")
@url_option
@click.pass_obj
def token(settings: Settings, renew: bool, url: str | None) -> None:
    """Show the access token and, in a terminal, the QR code that pairs a phone."""
    from coverfinder_web.serving.service import last_url

    secret = new_token(settings) if renew else current_token(settings)
    if sys.stdout.isatty():
        _show_link(pairing_url(url or last_url(settings.folder) or reachable_url(_ALL_INTERFACES, _PORT), secret))
    if renew:
        say("The old token no longer works. The new one is:")
    click.echo(secret)


def _announce(settings: Settings, url: str) -> None:
    """Output that is not a terminal may be a log, so it gets a code that soon expires, and never the token."""
    secret, in_terminal = current_token(settings), sys.stdout.isatty()
    click.echo(f"coverfinder is at {url}, with its library in {settings.folder.root}\n")
    _show_link(pairing_url(url, secret if in_terminal else pairing_code(secret)))
    if in_terminal:
        click.echo(f"Or open {url} and type the token: {secret}\nPress Ctrl-C to stop.")
    else:
        click.echo(f"This link works for {PAIRING_CODE_LIFE_S // 60} minutes. `coverfinder token` shows a lasting one.")


def _show_link(link: str) -> None:
    import segno

    drawing = io.StringIO()
    segno.make_qr(link).terminal(drawing, compact=True, border=2)
    for line in drawing.getvalue().splitlines():
        click.secho(line, fg="bright_white", bg="black")  # or a light terminal would show it inverted
    click.echo(f"\nScan the code with your phone's camera, or open {link}")
