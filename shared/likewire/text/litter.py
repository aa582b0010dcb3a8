"""What programs leave in people's folders, and is no document of theirs.

A name alone decides only where no person would choose it. Any other needs evidence beside it: the file that it is a
copy of, or that it was made from.
"""

import filecmp
import os
import re
import stat
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

_NAMES = {
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "__pycache__"),
    *("$recycle.bin", "#recycle", "@recycle", "network trash folder"),
    *("#snapshot", "@recently-snapshot", "@eadir", "system volume information", "lost+found", "~snapshot"),
}
_TEMPORARY = "tmp temp swp swo crdownload part partial opdownload filepart !sync !qb !ut lck laccdb"
_BACKUPS = "bak bak1 bak2 bkp wbk xlk asd"
_STUBS = "gdoc gsheet gslides gdraw gform gmap gsite gjam gtable gscript glink gnote gvid url webloc lnk icloud"
_SIDE_FILES = "nextcloud owncloud cloudf emlxpart msf"
_ENDINGS = tuple(f".{ending}" for ending in f"{_TEMPORARY} {_BACKUPS} {_STUBS} {_SIDE_FILES}".split())
# Emacs's autosaves and numbered backups, Word's autosaves, and NTFS streams as other systems show them.
_MARKED = re.compile(r"#.+\.\w+#|autorecovery save of .*|.*\W(?:zone\.identifier|com\.dropbox\.attr\w*)(?:\W\$data)?")
_IN_FOLDER = {"logseq": {"bak", "version-files", "config.edn", "custom.css", "metadata.edn", "pages-metadata.edn"}}
_IN_APPLE_MAILBOX = {"table_of_contents", "info.plist"}

_BEFORE_ENDING = r"(?=(?:\.\w{1,12}){0,2}$)"
# Taking one of these out of a name gives the original's.
_CONFLICT = re.compile(
    r"""
      \.sync-conflict-\d{8}-\d{6}(?:-\w{7})?                   # Syncthing
    | [ ]?\([^()]*(?:conflicted[ ]copy|case[ ]conflict|sfconflict|selective[ ]sync[ ]conflict)[^()]*(?:\(\d+\))?\)
    | [ ]?\([^()]*(?:konflikt|conflit|conflict|conflitto)[^()]*\d{4}-\d\d-\d\d[^()]*(?:\(\d+\))?\)  # in other languages
    | _conflict-\d{8}-\d{6}                                    # ownCloud
    | _[^_]+_[a-z]{3}-\d\d-\d{6}-\d{4}_\w*conflict             # Synology
    | [ ]?[(\[]conflict(?:ed)?(?:[ ]\d+)?[)\]] | \.conflict\d*\b  # Google Drive, pCloud, Resilio, rclone
    | -(?:desktop|laptop)-(?=[a-z]*\d)[a-z0-9]{7,8}\b(?:-\d+)?  # OneDrive adds the computer's name
    | -[\w’']+s[ -](?:macbook(?:[ -](?:pro|air))?|imac|mac[ -]mini)(?:[ ]\(\d+\)|-\d+)?(?=\.\w+$)
    | -safebackup-\d{4}
    | \.(?:orig|old|backup|save|download|bak[-.\d]+)$ | ^backup[ ]of[ ] | [ ]\((?:autosaved|autorecovered)\)
    """,
    re.VERBOSE,
)
# People name different documents so too, as "Chapter 2" beside "Chapter", so only the same bytes make a copy.
_COPY = re.compile(rf"^copy of |(?: ?\(\d+\)| \d+|(?: -)? copy(?: \(?\d+\)?)?|-[^-.]+){_BEFORE_ENDING}")
_TEX_OUTPUT = re.compile(
    r"\.(?:aux|bbl|bcf|blg|fdb_latexmk|fls|idx|ilg|ind|lo[fgt]|nav|out|run\.xml|snm|synctex.*|toc)$"
)
_TEX_STYLES = (".sty", ".cls", ".bst", ".bbx", ".cbx", ".clo")


def is_hidden(name: str) -> bool:
    """Dot files, bins, editors' locks and backups, and what file managers leave about."""
    name = name.lower()
    marked = name.startswith((".", "~$")) or name.endswith("~") or _MARKED.fullmatch(name) is not None
    return marked or name in _NAMES


def without_litter(entries: Iterable[Path]) -> list[Path]:
    """Of all the entries of one folder."""
    shown = [entry for entry in entries if not is_hidden(entry.name)]
    beside = {entry.name.lower(): entry for entry in shown}
    has_tex = any(name.endswith(".tex") for name in beside)
    return [
        entry for entry in shown if not (_is_made_by_a_program(entry, beside, has_tex) or _is_a_copy(entry, beside))
    ]


def _is_made_by_a_program(entry: Path, beside: Collection[str], has_tex: bool) -> bool:
    name = entry.name.lower()
    folder = entry.parent.name.lower()
    if name.endswith(_ENDINGS) or (has_tex and name.endswith(_TEX_STYLES)):
        return not os.path.isdir(entry)  # noqa: PTH112 (never raises)
    if name in _IN_FOLDER.get(folder, ()):
        return True
    if name in _IN_APPLE_MAILBOX:
        return folder.endswith(".mbox")
    if name in ("recycler", "recycled"):
        return os.path.isdir(entry) and any(entry.glob("S-1-5-*"))  # noqa: PTH112
    if name.endswith("_files"):  # the scripts and frames of a saved page
        return any(name.removesuffix("_files") + ending in beside for ending in (".html", ".htm"))
    return has_tex and (source := _TEX_OUTPUT.sub(".tex", name)) != name and source in beside


def _is_a_copy(entry: Path, beside: dict[str, Path]) -> bool:
    name = entry.name.lower()
    if (original := _CONFLICT.sub("", name)) != name and original in beside:
        return True
    if (original := _COPY.sub("", name)) == name or original not in beside:
        return False
    try:
        ours = entry.lstat()
        theirs = beside[original].lstat()
        alike = stat.S_ISREG(theirs.st_mode) and ours.st_size == theirs.st_size
        return alike and _same_bytes(
            entry, beside[original], (ours.st_ctime_ns, theirs.st_ctime_ns, ours.st_mtime_ns, theirs.st_mtime_ns)
        )
    except OSError:
        return False


@lru_cache(maxsize=16_384)
def _same_bytes(one: Path, other: Path, times: tuple[int, ...]) -> bool:
    """Remembered while their `times` stay, since a watched folder is listed every few seconds."""
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)
