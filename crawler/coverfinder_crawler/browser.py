"""Starts Chromium through Selenium, with nothing downloaded and nothing reported to anyone."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psutil
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.options import BaseOptions

from coverfinder.base.child_processes import ChildKiller
from coverfinder.base.errors import CoverfinderError
from coverfinder.base.programs import find_chromium

NOWHERE = "nowhere.invalid"  # never looked up

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Those still leave Chromium calling its maker for accounts, updates, hints and the time.
    "--disable-features=AutofillServerCommunication,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    f"--gaia-url=https://{NOWHERE}",
    f"--component-updater=url-source=https://{NOWHERE}",
    f"--host-resolver-rules=MAP {NOWHERE} ~NOTFOUND",
    "--disable-gpu",
    "--disable-dev-shm-usage",  # containers give /dev/shm only 64 MB
)


class BrowserError(CoverfinderError):
    code = "browser_failed"


@contextmanager
def start_chromium(*, visible: bool = False, arguments: Sequence[str] = ()) -> Iterator[WebDriver]:
    """A browser with a new, empty profile. It ends with the block, or with this process."""
    with _launch(visible, arguments) as driver:
        child_killer, chromedriver = ChildKiller(), psutil.Process(driver.service.process.pid)
        child_killer.watch(process.pid for process in (chromedriver, *chromedriver.children()))
        try:
            yield driver
        finally:
            child_killer.dismiss()


def _launch(visible: bool, arguments: Sequence[str]) -> WebDriver:
    """Naming both programs keeps Selenium Manager, which downloads browsers and sends statistics, from running."""
    browser, driver = find_chromium()
    options = Options()
    options.binary_location = browser
    BaseOptions.ignore_local_proxy_environment_variables(options)  # or commands for the driver would go to http_proxy
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for argument in (*_QUIET, *arguments):
        options.add_argument(argument)
    if not visible:
        options.add_argument("--headless")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root with its sandbox
    try:
        return WebDriver(options=options, service=Service(executable_path=driver))
    except WebDriverException as error:
        hint = " A visible browser needs a screen." if visible else ""
        raise BrowserError(f"Chromium did not start: {first_line(error)}.{hint}") from error


def first_line(error: WebDriverException) -> str:
    """The driver's message without its advice and native stack trace."""
    return re.split(r"\n|\. |; ", error.msg or type(error).__name__)[0].rstrip(".")
