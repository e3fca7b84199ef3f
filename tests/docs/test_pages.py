"""The manual says what is so. `pages.MARKERS` lists what a page can tell these tests."""

import re

import pytest

from tests.docs.checks import check_blocks, check_commands, check_links
from tests.docs.pages import PAGES, Page
from tests.docs.running import run_page

every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    listed = re.findall(r"\]\(docs/([\w.-]+)", readme.read_text().split("## Documentation")[1])
    assert {path.name for path in others} - set(listed) == set()


@every_page
def test_links_lead_somewhere(path):
    check_links(Page(path))


@every_page
def test_commands_and_flags_exist(path):
    check_commands(Page(path))


@every_page
def test_blocks_can_be_read(path, tmp_path):
    check_blocks(Page(path), tmp_path)


@pytest.mark.long
@every_page
def test_blocks_run(path, tmp_path):
    run_page(Page(path), tmp_path)
