"""`tab` is a tab in Chromium, and `any_tab` runs its test in Firefox too."""

from contextlib import ExitStack
from functools import cache

import pytest

from tests.render.page.tabs import ChromiumTab, FirefoxTab


@pytest.fixture(scope="module")
def browser_for(tmp_path_factory):
    """Playwright's event loop must be gone before other tests start theirs, hence the scope."""
    with ExitStack() as stack:
        yield cache(
            lambda kind: stack.enter_context(kind.browser(tmp_path_factory.mktemp("saved")))
        )


def _tab(kind, browser_for, folder):
    tab = kind(browser_for(kind), folder)
    yield tab
    tab.close()
    assert tab.faults == []


@pytest.fixture
def tab(browser_for, tmp_path):
    yield from _tab(ChromiumTab, browser_for, tmp_path)


@pytest.fixture
def firefox_tab(browser_for, tmp_path):
    yield from _tab(FirefoxTab, browser_for, tmp_path)


@pytest.fixture(params=[ChromiumTab, FirefoxTab], ids=["chromium", "firefox"])
def any_tab(request, browser_for, tmp_path):
    yield from _tab(request.param, browser_for, tmp_path)
