"""likewire link: the documents that rare words and phrases tie together."""

from pathlib import Path
from typing import Annotated

import typer

from likewire_services.app.cli.common import flags, inputs, terminal


def link(
    corpus: Annotated[list[Path], typer.Argument(help="Folders, documents, or CSV, TSV or JSONL tables.")],
    language: Annotated[str, typer.Option(help="The documents' language, as en or de.")] = "en",
    as_json: flags.AsJson = False,
) -> None:
    """Print each document's heaviest link, with some of the rare phrases behind it."""
    from likewire.extracts import rare
    from likewire.extracts.collection import Collection

    documents = inputs.load_corpus(corpus)
    with terminal.showing_progress() as progress:
        collection = Collection.of([document.text for document in documents], language, progress)
        progress("Linking documents", 0, 0)
        links = rare.link(collection)
        shared = rare.evidence(collection, links)
        groups = links.groups()

    linked = (links.partners >= 0).nonzero()[0]
    for place in linked:
        own = documents[place].id
        other = documents[links.partners[place]].id
        weight = float(links.weights[place])
        if as_json:
            group = int(groups[place])
            terminal.say_json(
                {"id": own, "linked": other, "weight": round(weight, 1), "group": group, "shared": shared[place]}
            )
        else:
            terminal.say(f"{own} -> {other}  {weight:.0f}  {'; '.join(shared[place])}")
    terminal.note(f"{len(linked):,} of {len(documents):,} documents are linked, in {len(set(groups[linked])):,} groups")
