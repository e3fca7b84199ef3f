import ast
import sys

import tickhall
from tests.support.packages import EXAMPLE


def test_the_example_uses_only_the_public_interface():
    modules, names = set(), set()
    for path in (EXAMPLE / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                modules.add(node.module)
                names |= {alias.name for alias in node.names if node.module == "tickhall"}
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "tickhall":
                names.add(node.attr)
    others = {one for one in modules if one.partition(".")[0] not in sys.stdlib_module_names}
    assert others == {"tickhall", "msgspec", "msgspec.structs"}
    assert {"GamePlugin", "Scene"} <= names <= set(tickhall.__all__)
