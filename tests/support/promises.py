"""The promises about resending, revising and withdrawing, as the simplest model that keeps them."""

from typing import NamedTuple

from hypothesis import strategies as st


class Step(NamedTuple):
    publisher: str
    source: str | None
    id: str
    content: int | None  # None withdraws
    version: int | None

    @property
    def document(self):
        return self.publisher, self.source, self.id


steps = st.lists(
    st.builds(
        Step,
        st.sampled_from("pq"),
        st.sampled_from([None, None, "s"]),
        st.sampled_from("ab"),
        st.sampled_from([None, 0, 0, 1, 2]),
        st.sampled_from([None, None, 1, 2, 3]),
    ),
    min_size=1,
    max_size=25,
)


class Promised:
    def __init__(self):
        self.content = {}
        self.versions = {}

    def apply(self, step):
        """Whether it notifies."""
        known = self.versions.get(step.document)
        if step.version is not None:
            withdrawn = self.content.get(step.document) is None
            if known is not None and (step.version < known or (step.version == known and withdrawn)):
                return False
            self.versions[step.document] = step.version
        before = self.content.get(step.document)
        self.content[step.document] = step.content
        return step.content is not None and step.content != before

    def feed(self):
        return {document: content for document, content in self.content.items() if content is not None}
