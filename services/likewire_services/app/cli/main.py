"""The entry point: finds the subcommand's module, runs it, and turns our errors into one line."""

import io
import os
import sys
from importlib import import_module
from typing import Any

from likewire.errors import LikewireError, reason_of

# Each command is a module (with _ for -) in its group's folder.
HEADINGS = {
    "quickstart": "Try it",
    "publishing": "Publish",
    "subscribing": "Subscribe",
    "models": "Make and replace models",
    "corpora": "Work on a corpus",
    "operating": "Operate",
}
COMMANDS = {
    "quickstart": {
        "demo": "Watch documents become notifications on a server of your own",
        "rank": "Rank local files by likeness to a folder, with no server",
    },
    "publishing": {
        "follow": "Have the server follow web feeds, by address or from an OPML file",
        "webfeeds": "List, pause, remove and export the web feeds that it follows",
        "publish": "Publish the codes of files, or of a web feed's entries",
        "published": "List and withdraw what you have published",
        "encode": "Show the code of each file, or write a collection's codes as one file",
        "mqtt": "Publish the codes that arrive at an MQTT broker",
    },
    "subscribing": {
        "subscribe": "Be told when a document like these appears",
        "search": "Find the documents most like these, on the server or in files of codes",
        "watch": "Keep a folder's profile current, and share part of it",
        "inbox": "List your unread documents, and mark them as read",
        "mark": "Say that a notification was right or wrong",
        "fetch": "Get the document that a notification is about",
        "subscriptions": "List, show, rename and delete subscriptions",
        "deliver": "Push a subscription to a phone, mail, chat or program",
    },
    "models": {
        "train": "Train a model on a corpus",
        "evaluate": "Measure a model's alerts on a corpus",
        "counts": "Count a site's words, for training with no central corpus",
        "topics": "List the topics, see their health, and split, merge or rename them",
        "maintain": "Retrain, and activate the new model if it is no worse",
        "model": "Push, activate, compare, retire and export models",
    },
    "corpora": {
        "discover": "Find the topics of a collection that has no labels",
        "label": "Label documents with Wikipedia categories",
        "extract": "Print each document's key words or key sentence",
        "link": "Find the documents that rare words and phrases tie together",
        "translate": "Translate German or Hungarian queries into English keywords",
        "wikipedia": "Build an index of Wikipedia's titles, categories and links",
    },
    "operating": {
        "serve": "Run all seven services in one process",
        "cluster": "Run Kafka, Redis and the seven services on this machine",
        "run": "Run one service on Kafka and Redis",
        "status": "Show each service's replicas and lag",
        "token": "Create, list and revoke tokens",
        "dead-letters": "List and replay records that could not be processed",
        "backup": "Save tokens, subscriptions and models to a file",
        "restore": "Load a backup into a server",
    },
}
MODULES = {name: f"{__package__}.{group}.{name.replace('-', '_')}" for group in COMMANDS for name in COMMANDS[group]}


def overview() -> str:
    lines = ["Usage: likewire COMMAND [OPTIONS]    (likewire COMMAND --help tells more)"]
    for group, commands in COMMANDS.items():
        lines += ["", HEADINGS[group], *(f"  {name:<15}{summary}" for name, summary in commands.items())]
    return "\n".join(lines)


def app_of(name: str) -> Any:
    """The module's own `app` if it has one, and else one made of its function of the command's name."""
    module = import_module(MODULES[name])
    if hasattr(module, "app"):
        return module.app
    from likewire_services.app.cli.common.flags import new_app  # `encode` must start without Typer

    app = new_app()
    app.command()(getattr(module, name))
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows, say, can't hold every character
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("--help", "-h"):
        print(overview())
    elif name == "--version":
        from importlib.metadata import version

        print(f"likewire {version('likewire')}")
    elif name not in MODULES:
        print(f"likewire: there is no command {name!r}\n\n{overview()}", file=sys.stderr)
        sys.exit(2)
    else:
        try:
            app_of(name)(rest, prog_name=f"likewire {name}")
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would complain when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except OSError as error:
            reason = f"{error.filename}: {error.strerror}" if error.filename else reason_of(error)
            sys.exit(f"likewire {name}: {reason}")
        except LikewireError as error:
            sys.exit(f"likewire {name}: {error}")
