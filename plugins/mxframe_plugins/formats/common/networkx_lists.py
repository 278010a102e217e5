"""networkx's default edge list, where each row ends in a Python dict: `a b {'weight': 2}`."""

import ast
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mxframe.utils.shared_settings import ignoring_warnings
from mxframe_plugins.formats.common import cells
from mxframe_plugins.formats.common.lines import Lines

_ROW = r"^(?P<source>[^{0}]+)[{0}](?P<target>[^{0}]+)[{0}](?P<data>\{{(?:'.*)?\}})$"


def pattern_of(line: str) -> str | None:
    """What every row must match, if this is such a row."""
    patterns = (_ROW.format(separator) for separator in "\t;,| ")
    return next((pattern for pattern in patterns if re.match(pattern, line.strip())), None)


def frame(lines: Lines, pattern: str) -> pd.DataFrame:
    """A column for each end and each key. As in networkx, an edge without a weight weighs 1."""
    lines = lines[~lines.matching(cells.COMMENT)]
    cause = "expected two actors and a dict, as networkx writes them"
    lines.fail(~lines.matching(pattern), cause)
    source, target, data = pc.extract_regex(lines.text, pattern).flatten()
    coded = pc.dictionary_encode(data)
    records = [_record(text) for text in coded.dictionary.to_pylist()]
    lines.fail(pd.isna(pd.Series(records, dtype=object)).to_numpy()[coded.indices], cause)
    keys = list(dict.fromkeys(key for record in records for key in record or ()))
    cells.check_size(len(keys), len(lines), lines.text.nbytes)
    columns = (
        pa.array([(record or {}).get(key, "1" * (key == "weight")) for record in records]).take(coded.indices)
        for key in keys
    )
    titles = [key + "_" * (key in ("source", "target")) for key in keys]
    return cells.frame([source, target, *columns], ["source", "target", *titles], lines.number)


def _record(text: str) -> dict[str, str] | None:
    """Parsed and never run. NumPy's scalars are written as calls, such as `np.float64(0.5)`."""

    def plain(node: ast.expr | None) -> str:
        node = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else node
        return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node) if node else ""

    try:
        with ignoring_warnings(module="<unknown>"):
            parsed = ast.parse(text, mode="eval").body
        if isinstance(parsed, ast.Dict):
            return dict(zip(map(plain, parsed.keys), map(plain, parsed.values), strict=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return None
