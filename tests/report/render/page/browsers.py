"""Headless browsers that stay off the network."""

import os
import shutil

from selenium import webdriver

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
# geckodriver switches off updates and telemetry. With no names resolved, nothing else goes out.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Missing(Exception):
    pass


def _found(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise Missing(f"{names[0]} is not on the PATH: see docs/contributing.md")


# With the driver's path given, Selenium does not start its manager, which would go online.
def chromium(profile):
    service = webdriver.ChromeService(_found("chromedriver"))
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in (*CHROMIUM_FLAGS.split(), *as_root, f"--user-data-dir={profile}"):
        options.add_argument(flag)
    options.add_argument("--window-size=1200,900")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(options, service)


def firefox(profile):
    arguments = ["--profile-root", str(profile)]
    service = webdriver.FirefoxService(_found("geckodriver"), service_args=arguments)
    options = webdriver.FirefoxOptions()
    options.binary_location = _found("firefox", "firefox-esr")
    for flag in ("--headless", "--width=1200", "--height=900"):
        options.add_argument(flag)
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, service)
