"""The JSON bodies of the HTTP interface."""

import base64
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictFloat, WithJsonSchema, model_validator

from likewire import limits
from likewire.messages.batch import Item
from likewire.messages.delivery import Deliver
from likewire.messages.schema import Many, Message, ModelId, Name, Role, Version

_URL_SAFE = str.maketrans("-_", "+/")


def _from_base64(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return base64.b64decode(value.translate(_URL_SAFE) + "=" * (-len(value) % 4), validate=True)
    except ValueError:
        raise ValueError("not base64") from None


Code = Annotated[bytes, BeforeValidator(_from_base64), WithJsonSchema({"type": "string", "contentEncoding": "base64"})]
Example = str | dict[str, Any]


class WithdrawnItem(Message):
    id: str
    source: str | None = None
    version: Version | None = None

    def item(self) -> Item:
        return Item(**{name: value for name, value in self.__dict__.items() if name != "text"})


class DescribedItem(WithdrawnItem):
    title: str | None = None
    url: str | None = None
    preview: str | None = None


class CodeItem(DescribedItem):
    code: Code


class TextItem(DescribedItem):
    text: str


class Codes(Message):
    model: ModelId
    items: list[CodeItem]


class Documents(Message):
    items: list[TextItem]


class Withdrawals(Message):
    items: list[WithdrawnItem]


class RuleOptions(Message):
    require: Many[str] | None = None
    """Words that a document's code or title must all have."""
    forbid: Many[str] | None = None
    """Words that neither may have."""
    languages: Many[str] | None = None
    """The languages wanted, as tags. With none, all that the space has."""

    def given_rules(self) -> dict[str, list[str]]:
        return {name: getattr(self, name) or [] for name in self.model_fields_set & RuleOptions.model_fields.keys()}


class ProfileOptions(RuleOptions):
    unlike: Many[Example] = Field(default_factory=list)
    strictness: Literal["many", "balanced", "strict"] | StrictFloat = "balanced"
    levels: int | None = Field(None, ge=1)
    extend: bool | None = None
    keywords: Many[str] = Field(default_factory=list)
    disabled: Many[str] = Field(default_factory=list)


class Examples(ProfileOptions):
    """What the server builds a profile from. An example is a text, or the keywords that `Model.example` gives."""

    texts: Many[Example] | None = None
    language: str | None = None
    """What the texts are in, where the space has several languages. By default it is detected."""


class ProfileEdit(ProfileOptions):
    """Changes to a stored profile. What is left out stays as it is."""

    add: Many[Example] = Field(default_factory=list)
    remove: Many[dict[str, Any]] = Field(default_factory=list)
    """Examples, as the profile's samples have them."""


class ProfileSource(Examples):
    profile: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.profile is None) == (self.texts is None):
            raise ValueError("give either profile or texts")
        options = self.model_fields_set & Examples.model_fields.keys() - {"texts", *RuleOptions.model_fields}
        if self.profile is not None and options:
            raise ValueError(f"{', '.join(sorted(options))} goes with texts; a profile holds its own")
        return self


class NewSearch(ProfileSource):
    limit: int = Field(20, ge=1, le=limits.PAGE_ITEMS.most)


class NewSubscription(ProfileSource):
    name: str | None = Field(None, max_length=limits.NAME_CHARACTERS.most)
    since: Literal["now", "earliest"] = "now"
    """In a space that follows web feeds, a new subscription that leaves it out begins at the earliest."""
    deliver: Deliver | None = None
    """Where to push the notifications. In a change, leave it out to keep it, or give null to stop pushing."""


class SubscriptionEdit(ProfileEdit):
    name: str | None = Field(None, max_length=limits.NAME_CHARACTERS.most)
    deliver: Deliver | None = None
    """Null stops pushing."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give a field to change, such as name or deliver")
        return self


class ReadUpTo(Message):
    cursor: str


class Verdict(Message):
    right: StrictBool


class Trial(RuleOptions):
    profile: dict[str, Any]

    @model_validator(mode="after")
    def _can_be_passed_on(self) -> Self:
        try:
            self.to_bytes()
        except OverflowError:
            raise ValueError("the profile holds too large a number") from None
        return self


class NewToken(Message):
    principal: Name
    roles: Many[Role] = Field(min_length=1)
    space: Name | None = None
    new_principal: bool = False
    """Refuse a name that has a token or a subscription, since the new token would share what that name owns."""


class Activation(Message):
    id: ModelId
