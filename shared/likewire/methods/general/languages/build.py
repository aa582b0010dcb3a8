"""Building a language's general model. It needs the extra `languages`."""

from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress
from scipy import sparse

from likewire.methods.general.codec import GeneralCodec
from likewire.methods.general.languages import forms, mapping, words
from likewire.methods.general.languages.encoder import SentenceEncoder, encoder_folder
from likewire.methods.general.packing import LISTED, WordTable, packed_model, unit
from likewire.model_file.file import ModelFile
from likewire.model_file.ragged import Array

STOP_FREQUENCY = 1e-3  # a word that is one in every thousand says nothing of a subject


def build(language: str, english: ModelFile, folder: Path | None) -> ModelFile:
    console = Console(stderr=True)
    console.print(
        f"Building the starter model for {language!r}. It takes a few minutes, and is then kept.", markup=False
    )
    encoder = SentenceEncoder(encoder_folder(folder))
    frequencies = words.frequencies(language)
    anchors = english.derived(GeneralCodec).vocabulary.readable[: mapping.ANCHORS]
    with Progress(console=console, transient=True, redirect_stdout=False) as bars:
        embedded = encoder.embed(
            [*anchors, *frequencies], lambda batches: bars.track(batches, description="Reading words")
        )
        bars.add_task("Making the table", total=None)
        return model_of(language, english, embedded[: len(anchors)], frequencies, embedded[len(anchors) :])


def model_of(
    language: str, english: ModelFile, anchors: Array, frequencies: dict[str, float], embedded: Array
) -> ModelFile:
    """`anchors` is the encoder's view of the English table's first words, and `embedded` of the language's."""
    codec = english.derived(GeneralCodec)
    spellings = list(frequencies)
    shares = np.array(list(frequencies.values()))
    meanings = mapping.centred(embedded)
    counting = shares < STOP_FREQUENCY
    rules = forms.learn_rules(spellings, meanings)
    heads = forms.fold(spellings, meanings, rules, counting)
    totals = np.bincount(heads, shares, len(heads))
    listed = np.argsort(-totals, kind="stable")[: min(LISTED, np.count_nonzero(totals))]
    members = sparse.csr_array((np.sqrt(shares, dtype=np.float32), (heads, np.arange(len(heads)))), (len(heads),) * 2)

    anchor_frequencies = np.array(words.english_frequencies(codec.vocabulary.readable[: len(anchors)]))
    mapped = mapping.mapped(
        codec, mapping.centred(anchors), anchor_frequencies, unit(members[listed] @ meanings), totals[listed]
    )
    table = WordTable([spellings[word] for word in listed], totals[listed], *mapped, counting[listed])
    return packed_model(table, language, forms.ending_settings(rules), [], _background(codec, table))


def _background(english: GeneralCodec, table: WordTable) -> list[str]:
    """The English model's general texts, word for word."""
    common = np.flatnonzero(table.counting)[: mapping.ANCHORS]
    vectors = table.vectors[common]
    nearest = [common[(english.vectors(row[row >= 0]) @ vectors.T).argmax(1)] for row in english.background]
    return [" ".join(table.words[word] for word in row) for row in nearest]
