"""`likewire counts`: a site's part in training with no central corpus."""

from pathlib import Path
from typing import Annotated

import typer

from likewire.errors import InputError
from likewire_services.app.cli.common import inputs, parsing, terminal


def counts(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="A labelled corpus; with --add, counts.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    add: Annotated[bool, typer.Option("--add", help="Add up the sites' first rounds into totals.")] = False,
    totals: Annotated[Path | None, typer.Option(help="Make the second round, which answers these totals.")] = None,
    language: Annotated[str, typer.Option(help="The documents' language, in the first round.")] = "en",
    min_documents: Annotated[
        int, typer.Option(min=1, help="In the first round, leave out words that fewer documents hold.")
    ] = 5,
) -> None:
    """Count a site's words, for training a pks model with no central corpus.

    \b
    1. Each site:  likewire counts CORPUS -o a.words
    2. The centre: likewire counts --add a.words b.words -o totals.words
    3. Each site:  likewire counts CORPUS --totals totals.words -o a.selected
    4. The centre: likewire train --from-counts totals.words a.selected b.selected -o MODEL
    """
    from likewire.methods.pks.training.count_files import WordCounts, read_counts
    from likewire.methods.pks.training.counts import add_up, count_selected, count_words

    def first_round(path: Path) -> WordCounts:
        if not isinstance(found := read_counts(path), WordCounts):
            raise InputError(f"{path} is a second round, where word counts are needed", code="bad_counts")
        return found

    if add and totals:
        raise InputError("--add and --totals are separate steps")
    if add or totals:
        parsing.refuse(context, "--language --min-documents", "after the first round")
    inputs.check_output(output, [*paths, totals] if totals else paths)
    if add:
        summed = add_up([first_round(path) for path in paths])
        summed.save(output)
        terminal.note(f"Wrote {output}: {len(summed.words):,} words from {len(summed.sites)} sites. Send it to each.")
        return
    asked = first_round(totals) if totals else None
    texts, labels = inputs.load_labelled(paths)
    with terminal.showing_progress() as progress:
        if asked:
            count_selected(texts, labels, asked, progress).save(output)
            summary = "how many documents each candidate list selects"
        else:
            (words := count_words(texts, labels, language, min_documents, progress)).save(output)
            summary = f"{len(words.words):,} words that at least {min_documents} of the {len(texts):,} documents hold"
    terminal.note(f"Wrote {output}: {summary}.")
