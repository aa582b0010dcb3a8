"""Reads the index: one SQLite file, queried in place. build.py has its tables."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from likewire.errors import InputError, check_version
from likewire.wikipedia.names import Stems, page_title

APPLICATION_ID = int.from_bytes(b"LWwi")
VERSION = 1


class Article(NamedTuple):
    title: str
    redirects: list[str]
    categories: list[str]
    links: list[str]


class WikipediaIndex:
    """Articles and categories are known by numbers. Close it, or use it in a `with`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.read(72)
        if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != APPLICATION_ID:
            raise InputError(
                f"{path} is not a Wikipedia index. Make one from a dump or tables with `likewire wikipedia build`",
                code="damaged_index",
            )
        check_version(str(path), int.from_bytes(header[60:64]), VERSION)
        self._database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
        self.language, stop_words = self._rows("SELECT language, stop_words FROM about")[0]
        self.stems = Stems(self.language, frozenset(stop_words.split()))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise InputError(f"the index {self.path} is damaged: {error}", code="damaged_index") from error

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._rows(query, *values)]

    def counts(self) -> dict[str, int]:
        tables = ("articles", "names", "categories", "links")
        articles, names, categories, links = (self._column(f"SELECT count(*) FROM {table}")[0] for table in tables)
        return {"articles": articles, "redirects": names - articles, "categories": categories, "links": links}

    def categories(self) -> dict[int, tuple[str, int]]:
        """Each category's name, and the number of distinct stems in its articles' names."""
        return {row[0]: row[1:] for row in self._rows("SELECT id, name, words FROM categories WHERE words")}

    def article(self, number: int) -> Article:
        (title,) = self._column("SELECT title FROM articles WHERE id = ?", number)
        return Article(
            title,
            self._column("SELECT title FROM names WHERE article = ? AND title != ? ORDER BY 1", number, title),
            self._column("SELECT name FROM members JOIN categories ON id = category WHERE article = ?", number),
            self._column("SELECT title FROM links JOIN articles ON id = target WHERE source = ?", number),
        )

    def articles_named(self, names: Iterable[str]) -> set[int]:
        """The articles that have one of these titles or redirects, in any letter case."""
        found = set()
        for name in names:
            title = page_title(name.encode(errors="replace").decode())
            rows = self._rows("SELECT title, article FROM names WHERE key = ?", " ".join(self.stems.of_title(title)))
            found |= {article for known, article in rows if known.casefold() == title.casefold()}
        return found

    def articles_with_stems(self, stems: Iterable[str]) -> list[int]:
        """The articles with a name that is exactly these stems."""
        return self._column("SELECT DISTINCT article FROM names WHERE key = ?", " ".join(stems))

    def postings(self, stem: str) -> list[tuple[int, int, int, int, int]]:
        """Each name that holds a stem, once per category of its article: name, article, length, namesakes, category."""
        return self._rows(
            "SELECT name, article, length, namesakes, category FROM postings JOIN members USING (article) "
            "WHERE word = ?",
            stem,
        )

    def article_count(self, stem: str) -> int:
        """How many articles have a stem in a name."""
        return int(self._column("SELECT count(DISTINCT article) FROM postings WHERE word = ?", stem)[0])

    def linked(self, one: int, other: int) -> bool:
        """Whether either article links to the other."""
        query = "SELECT 1 FROM links WHERE source = ? AND target = ?"
        return bool(self._rows(query, one, other) or self._rows(query, other, one))
