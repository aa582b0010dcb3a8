"""Which languages have a starter model, and where a built one is kept."""

import os
from contextlib import closing
from pathlib import Path

from likewire.errors import InputError
from likewire.model_file.file import ModelFile
from likewire.text.stems import usual_tag

# Those that wordfreq lists, less Chinese and Japanese, which have no spaces. Named here, since it is an extra.
LANGUAGES = """
    ar bg bn ca cs da de el en es fa fi fil fr he hi hu id is it ko lt lv mk ms nb
    nl pl pt ro ru sh sk sl sv ta tr uk ur vi
""".split()  # noqa: SIM905
_LONGEST_BUILD_SECONDS = 3600


def starter_language(tag: object) -> str:
    language = usual_tag(tag) if isinstance(tag, str) else ""
    if language not in LANGUAGES:
        message = f"there is no starter model for the language {tag!r}: make a model with `likewire train`"
        raise InputError(f"{message}. There is one for {', '.join(LANGUAGES)}", code="wrong_language")
    return language


def built_file(language: str, english: ModelFile) -> Path:
    """Built at its first use, by one process. Its vectors mean something only beside those of this English model."""
    from likewire.user_folders import cache_folder  # English alone should not pay for this import

    path = cache_folder() / "starters" / f"{language}-{english.id[:8]}.model"
    if path.exists():
        return path
    from likewire.locks import acquire_lock

    try:
        from likewire.methods.general.languages.build import build
    except ModuleNotFoundError as error:
        message = f"building the starter model for {language!r} needs more libraries: pip install 'likewire[languages]'"
        raise InputError(message, code="missing_extra") from error
    with closing(acquire_lock(path.with_suffix(".lock"), _LONGEST_BUILD_SECONDS)):
        if not path.exists():
            named = os.environ.get("LIKEWIRE_ENCODER")
            build(language, english, Path(named) if named else None).save(path)
    return path
