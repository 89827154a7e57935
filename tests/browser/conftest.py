import shutil

import pytest


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="session")
def chromium(playwright):
    with playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    ) as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox(playwright):
    offline_preferences = dict.fromkeys(
        ["network.captive-portal-service.enabled", "network.connectivity-service.enabled"], False
    )
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    with playwright.firefox.launch(
        channel="moz-firefox", executable_path=executable, firefox_user_prefs=offline_preferences
    ) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def page(request):
    """A page of a projector's size, in each browser."""
    with request.getfixturevalue(request.param).new_context(
        viewport={"width": 1280, "height": 720}
    ) as context:
        yield context.new_page()


@pytest.fixture
def chromium_page(chromium):
    """For what Playwright cannot do in Firefox: emulate a printer or a theme, and catch a download."""
    with chromium.new_context(viewport={"width": 1280, "height": 720}) as context:
        yield context.new_page()
