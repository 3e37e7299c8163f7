"""Firefox, and WebKit, on which every iPhone's browser is built. Naming each driver keeps Selenium Manager off."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from selenium import webdriver
from selenium.webdriver.common.options import BaseOptions
from selenium.webdriver.common.proxy import Proxy

from coverfinder.base.child_processes import ChildKiller
from tests.support.browser import HOST, PHONE, Phone
from tests.support.home_network import HomeNetwork

_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "dom.push.connection.enabled": False,
    "dom.security.https_first": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


class ProxiedPhone(Phone):
    def __init__(self, driver, service, network):
        super().__init__(driver, service)
        self.network = network
        driver.set_window_size(*PHONE)

    def cut_off(self, cut=True):
        self.network.is_cut = cut

    def faults(self):
        """Uncaught errors, breaches of the content security policy, and requests for any other host."""
        return self.network.faults + self.network.refused


@contextmanager
def open_phone_in(engine, service, scratch):
    start = {"firefox": _firefox, "webkit": _webkit}[engine]
    environment = {**os.environ, "HOME": str(scratch)}
    with HomeNetwork(HOST, service.port) as network, start(network, environment) as driver:
        child_killer, program = ChildKiller(), psutil.Process(driver.service.process.pid)
        child_killer.watch(process.pid for process in (program, *program.children()))
        try:
            yield ProxiedPhone(driver, service, network)
        finally:
            child_killer.dismiss()


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def _confined(options, network):
    BaseOptions.ignore_local_proxy_environment_variables(options)
    options.proxy = Proxy({"proxyType": "manual", "httpProxy": network.address, "sslProxy": network.address})
    return options


def _firefox(network, environment):
    options = _confined(webdriver.FirefoxOptions(), network)
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    for name, value in {**_QUIET_FIREFOX, "ui.prefersReducedMotion": 1, "fission.autostart": False}.items():
        options.set_preference(name, value)
    environment = {**environment, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores `services.settings.server`
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver"), env=environment))


@contextmanager
def _webkit(network, environment):
    program, options = _program("WebKitWebDriver"), _confined(webdriver.WebKitGTKOptions(), network)
    settings = Path(environment["HOME"], ".config/gtk-3.0/settings.ini")
    settings.parent.mkdir(parents=True)
    settings.write_text("[Settings]\ngtk-enable-animations=0\n")  # which pages see as reduced motion
    with _screen() as display:
        headless = {
            "DISPLAY": display,
            "GDK_BACKEND": "x11",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(program, env=environment | headless)) as driver:
            yield driver


@contextmanager
def _screen():
    """WebKitGTK has no headless mode. Xvfb picks a free display, and ends with its last client."""
    command = [_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-terminate", "10"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
