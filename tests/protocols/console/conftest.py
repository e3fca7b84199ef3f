import pytest
from playwright.sync_api import expect, sync_playwright

from tests.protocols.console.visitor import DESKTOP, Visitor
from tests.support.programs import need
from tests.support.waiting import PATIENCE_S

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


# Not for the session: while Playwright runs, its asyncio loop is this thread's.
@pytest.fixture(scope="package")
def browser():
    path = need("chromium")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=path, args=_QUIET))
        browser.close()


@pytest.fixture
def visit(browser, start_server, launch):
    """Opens a page as a new visitor. Any error in its console fails the test.

    It asks for the servers' fixtures so that they outlast its pages.
    """
    visitors = []

    def open_page(server, address="", device=DESKTOP, **options):
        visitors.append(visitor := Visitor(browser.new_context(**device), server, **options))
        visitor.go(address)
        return visitor

    yield open_page
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.page.context.close()
    assert errors == []
