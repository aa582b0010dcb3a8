"""`likewire encode`: the code of each file, and what it discloses."""

import base64
from pathlib import Path
from typing import Annotated

import typer

from likewire_services.cli import inputs, terminal

app = terminal.new_app()


@app.command()
def encode(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or folders of them.")],
    model_file: inputs.ModelFile = None,
    deny: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Keep a word out of the codes. May be repeated.")
    ] = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Show each document's code, and the topics and keywords that anyone with the model can read from it."""
    model = inputs.load_model(model_file)
    for document in inputs.stream_documents(paths):
        code = model.encode(document.text, deny or ())
        topics, keywords = model.explain(code)
        written = base64.b64encode(code).decode()
        if as_json:
            names = {"id": document.id, "path": inputs.shown(document), "title": document.title, "model": model.id}
            terminal.say_json(names | {"code": written, "bytes": len(code), "topics": topics, "keywords": keywords})
        else:
            terminal.say(inputs.shown(document))
            terminal.say(f"  code      {written} ({len(code)} {'byte' if len(code) == 1 else 'bytes'})")
            terminal.say(f"  topics    {', '.join(topics) or '(none)'}")
            terminal.say(f"  keywords  {', '.join(keywords) or '(none)'}")
