"""`likewire encode -o`: a collection's codes as one file."""

from itertools import islice
from pathlib import Path

from likewire.agent.disclosure import Disclosure, deny_list
from likewire.agent.offers import check_link, link_of
from likewire.atomic import atomic_write
from likewire.model import Model
from likewire.search.code_file import pack_codes
from likewire_services.app.cli.common import inputs, terminal

_AT_ONCE = 1000


def write_codes(model: Model, paths: list[Path], output: Path, titles: bool, link: str | None, deny: list[str]) -> None:
    check_link(link)
    inputs.check_output(output, paths)
    disclosure = Disclosure(titles, deny=deny_list(deny))
    codes: list[bytes] = []
    shown = []
    urls = []
    documents = inputs.stream_documents(paths)
    while some := list(islice(documents, _AT_ONCE)):
        codes += model.encode_many([document.text for document in some], deny)
        for document in some:
            title, url = disclosure.title_and_url(document, link_of(document.path or Path(), paths, link), model)
            shown.append(title or "")
            urls.append(url or "")
    data = pack_codes(model, codes, shown, urls)
    with atomic_write(output) as draft:
        draft.write_bytes(data)
    terminal.note(f"Wrote {output}: the codes of {len(codes):,} documents in {len(data):,} bytes.")
