"""The methods, by the names that models give them."""

from likewire.errors import InputError
from likewire.methods.general.method import GeneralMethod
from likewire.methods.pks.method import PksMethod
from likewire.methods.protocol import Method, TrainedMethod
from likewire.methods.weighted.method import WeightedMethod
from likewire.model_file.abstract import AbstractModel
from likewire.model_file.file import ModelFile
from likewire.model_file.stream import Stream

TRAINED_METHODS: dict[str, TrainedMethod] = {"weighted": WeightedMethod(), "pks": PksMethod()}
METHODS: dict[str, Method] = {"general": GeneralMethod(), **TRAINED_METHODS}
DEFAULT_TRAINED_METHOD = "weighted"


def method_of(model: ModelFile) -> Method:
    if model.method not in METHODS:
        raise InputError(f"the model's method {model.method!r} is unknown: upgrade likewire", code="newer_format")
    return METHODS[model.method]


def stream_for(model: AbstractModel, given: Stream | None) -> Stream:
    """The stream to use where a caller may have given one. A trained model ignores it."""
    if given is None or model.trained:
        return method_of(model).stream(model)
    if given.model.id != model.id:
        raise InputError(f"the stream is of model {given.model.id}, not of {model.id}", code="wrong_model")
    return given
