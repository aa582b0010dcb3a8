"""Tables that are written as text."""

import re
from collections.abc import Iterable

from likewire.text.tables.columns import RoleFinder, Row, roles_of
from likewire.text.tables.json_lines import BETWEEN_VALUES, json_rows
from likewire.text.tables.separated import separated_rows

_JSON = re.compile(rf'{BETWEEN_VALUES}(?:\[\s*)?\{{\s*["}}]')


def table_rows(text: str, *, for_labels: bool, find_roles: RoleFinder = roles_of) -> Iterable[Row]:
    """The content tells which kind it is, since endings are often wrong.

    Unless it is read `for_labels`, a label that can't be used is passed over.
    """
    if not text.strip():
        return ()
    return json_rows(text, for_labels, find_roles) if _JSON.match(text) else separated_rows(text, find_roles)
