"""Reads the manual's pages: their blocks, markers, inline code, links and headings.

A marker is an HTML comment directly above a block, such as `<!-- not run: it needs systemd -->`.
"""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.packages import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
MARKERS = {
    "not run": "Why the block cannot be run here, or the test that covers it.",
    "page not run": "The same, for every block of the page.",
    "start and stop": "The commands, or those that start as listed, are slow or never end.",
    "fails": "The last command exits with an error.",
    "output": "The block shows what the one before it printed.",
    "file": "The name that the block is saved under.",
    "type": "The `module:Name` that the JSON decodes as.",
    "before": "A shell command to run first.",
    "installed": "The folder of a game's package, which the reader has been told to install.",
    "fill": "`WORD=$(command)`, which gives the value of a placeholder in the block.",
    "never contacted": "An address that the block uses only as text.",
}


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    markers: list[tuple[str, str]]

    def marked(self, name):
        return [value for marker, value in self.markers if marker == name]

    @property
    def file_name(self):
        """From a marker, or from a first line such as `# bot.py`."""
        named = re.match(r"(?:#|//) ([\w./-]+\.(?:py|js|toml))\n", self.text)
        return next(iter(self.marked("file")), named and named[1])


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text()
        self.blocks, self.inline_code, self.links, self.anchors = [], [], [], set()
        self._markers, self._page_markers = [], []
        tokens = MarkdownIt("commonmark").enable("table").parse(self.text)
        for before, token in zip([None, *tokens], tokens, strict=False):
            place = f"{path.name}:{token.map[0] + 1}" if token.map else path.name
            if token.type == "html_block":
                self._read_markers(place, token.content)
            elif token.type in ("fence", "code_block"):
                self.blocks.append(Block(place, token.info.strip(), token.content, self._markers))
                self._markers = []
            elif token.type == "inline":
                assert not self._markers, f"{place}: no block follows {self._markers}"
                self._read_inline(place, token.children, is_heading=before.type == "heading_open")
        for block in self.blocks:
            block.markers.extend(self._page_markers)

    def _read_markers(self, place, html):
        for comment in re.findall(r"<!--(.*?)-->", html, re.DOTALL):
            name, _, value = (part.strip() for part in comment.partition(":"))
            assert name in MARKERS, f"{place}: {name!r} is none of {list(MARKERS)}"
            if name == "page not run":
                self._page_markers.append(("not run", value))
            else:
                self._markers.append((name, value))

    def _read_inline(self, place, parts, *, is_heading):
        for part in parts:
            if part.type == "code_inline":
                self.inline_code.append((place, part.content))
            elif part.type in ("link_open", "image"):
                self.links.append((place, part.attrs.get("href") or part.attrs["src"]))
        if is_heading:
            title = "".join(part.content for part in parts).lower()
            anchor = first = re.sub(r"[^\w -]", "", title).replace(" ", "-")
            repeats = 0
            while anchor in self.anchors:
                anchor = f"{first}-{(repeats := repeats + 1)}"
            self.anchors.add(anchor)
