"""`likewire encode`: the code of each file, and what it discloses.

Devices run this once a file, so it parses its options with argparse. A Typer app loads pydantic to parse them, which
takes longer than all the rest.
"""

import argparse
import base64
import sys
from pathlib import Path

from likewire.explaining import explained, hashes_line
from likewire.model import Model
from likewire.text.document import Document
from likewire_services.app.cli.common import inputs, terminal


def app(arguments: list[str], prog_name: str) -> None:
    about = "Show each document's code, and the keywords and any topics that anyone with the model can read from it."
    parser = argparse.ArgumentParser(prog_name, description=about, allow_abbrev=False)
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="files, or folders of them")
    parser.add_argument(
        "--model", "-m", action="append", metavar="FILE", help="a model file (default: the starter model)"
    )
    parser.add_argument("--language", metavar="TAG", help="the starter model's language (default: en)")
    parser.add_argument("--deny", action="append", default=[], metavar="WORD", help="keep this word out of the codes")
    parser.add_argument("--json", action="store_true", help="print JSON, one value a line")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="write the codes as one file, for `search --in`"
    )
    parser.add_argument("--titles", action="store_true", help="with -o: disclose each title, and a record's own link")
    parser.add_argument("--link", metavar="URL", help="with -o: the address under which the files' folder is served")
    options = parser.parse_intermixed_args(arguments)
    if options.model and len(options.model) > 1:
        parser.error("--model may be given only once")
    if not options.output and (options.titles or options.link):
        parser.error("--titles and --link go with -o")
    if options.output and options.json:
        parser.error("--json has no effect with -o")

    model = inputs.load_model(Path(options.model[0]) if options.model else None, options.language)
    if options.output:
        from likewire_services.app.cli.publishing.code_files import write_codes

        write_codes(model, options.paths, options.output, options.titles, options.link, options.deny)
    else:
        for document in inputs.stream_documents(options.paths):
            _show(model, document, options.deny, options.json)
    sys.exit(0)  # as every command does


def _show(model: Model, document: Document, deny: list[str], as_json: bool) -> None:
    code = model.encode(document.text, deny)
    held = explained(model, code, document.text, deny)
    written = base64.b64encode(code).decode()
    if as_json:
        names = {"id": document.id, "path": inputs.shown(document), "title": document.title, "model": model.id}
        terminal.say_json(names | {"code": written, "bytes": len(code)} | held)
    else:
        terminal.say(inputs.shown(document))
        terminal.say(f"  code      {written} ({len(code)} {'byte' if len(code) == 1 else 'bytes'})")
        if model.trained:
            terminal.say(f"  topics    {', '.join(held['topics']) or '(none)'}")
        terminal.say(f"  keywords  {', '.join(held['keywords']) or '(none)'}")
        if "hashed" in held:
            terminal.say(f"  hashed    {hashes_line(held['hashed'])}")
