"""JSON that holds people's words among much else: notebooks, Excalidraw's drawings and Obsidian's canvases."""

import json
import re
from typing import Any

from likewire.text.formats import Content, damaged, tidy
from likewire.text.formats.markdown import read_markdown

_CODE_COMMENT = re.compile(r"^[ \t]*#+ (.*)", re.MULTILINE)


def read_notebook(source: str) -> Content:
    try:
        whole = json.loads(source, strict=False)
    except (ValueError, RecursionError) as error:
        raise damaged("it is not valid JSON") from error
    sheets = [whole, *_objects(whole, "worksheets")]  # before version 4 of the format
    cells = [cell for sheet in sheets for cell in _objects(sheet, "cells")]
    shapes = [shape for shape in _objects(whole, "elements") + _objects(whole, "nodes") if not shape.get("isDeleted")]
    prose = [_text(shape, "originalText", "text", "label") for shape in shapes]
    code = []
    for cell in cells:
        text = _text(cell, "source", "input")
        if cell.get("cell_type") == "code":
            code.append(text)
            prose += _CODE_COMMENT.findall(text)
        else:
            prose.append(text)
    content = read_markdown("\n\n".join(filter(None, prose)))
    return content if content.text else Content("", tidy("\n\n".join(code)))


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    listed = parent.get(key) if isinstance(parent, dict) else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _text(holder: dict[str, Any], *keys: str) -> str:
    value = next(filter(None, map(holder.get, keys)), "")
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str)).encode(errors="replace").decode()
