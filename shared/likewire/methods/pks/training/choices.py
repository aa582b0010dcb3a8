"""The training options that only the `pks` method has. A model records them, so that its successor has them too."""

from collections.abc import Mapping
from decimal import Decimal
from math import ceil
from typing import Any, NamedTuple

from likewire.errors import InputError
from likewire.methods.pks.layout import HEADER
from likewire.model_file.resolved import MOST_LEVELS


class PksChoices(NamedTuple):
    min_mp: float = 0  # the least precision of any keyword
    topics_per_code: int = 1  # with more than one, there is no cascade

    @staticmethod
    def checked(min_mp: object, topics_per_code: object, budget: int) -> "PksChoices":
        if not isinstance(min_mp, int | float) or isinstance(min_mp, bool) or not 0 <= min_mp <= 1:
            raise InputError("the least precision, min-mp, must be a number from 0 to 1, such as 0.8")
        if type(topics_per_code) is not int or not 1 <= topics_per_code <= MOST_LEVELS:
            raise InputError(f"the topics in a code must be a whole number from 1 to {MOST_LEVELS}")
        if topics_per_code > 1 and budget < (least := topics_per_code * (HEADER + 1)):
            message = f"a code of {topics_per_code} topics needs a budget of at least {least} bytes"
            raise InputError(message, code="budget_too_small")
        return PksChoices(float(min_mp), topics_per_code)

    @property
    def least_percent(self) -> int:
        return ceil(Decimal(str(self.min_mp)) * 100)  # in floats, 0.56 * 100 is over 56

    def settings(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}


def recorded_choices(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those in a model's settings, as `likewire.train` takes them."""
    return {name: settings[name] for name in PksChoices._fields if name in settings}
