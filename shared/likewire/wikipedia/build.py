"""Builds the index. Every fact goes straight to a temporary table on disk, and SQLite joins and sorts them there.

So memory is bounded by SQLite's page caches, whatever the size of the dump.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from likewire.atomic import atomic_write
from likewire.errors import InputError, LikewireError
from likewire.progress import Progress, silent
from likewire.wikipedia.facts import Fact
from likewire.wikipedia.index import APPLICATION_ID, VERSION
from likewire.wikipedia.names import Stems

_BATCH = 10_000

_SETUP = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;
PRAGMA cache_size = -16000;
PRAGMA temp.cache_size = -16000;
CREATE TEMP TABLE facts (kind TEXT, title TEXT, other TEXT);
CREATE TEMP TABLE redirects (title TEXT PRIMARY KEY, target TEXT) WITHOUT ROWID;
CREATE TEMP TABLE name_words (word TEXT, name INTEGER, article INTEGER, length INTEGER);

CREATE TABLE about (language TEXT, stop_words TEXT);
CREATE TABLE articles (id INTEGER PRIMARY KEY, title TEXT UNIQUE);
-- Titles and redirects. `key` is the name's stems, in order.
CREATE TABLE names (id INTEGER PRIMARY KEY, title TEXT UNIQUE, article INTEGER, key TEXT);
-- `words` counts the distinct stems in the names of the category's articles.
CREATE TABLE categories (id INTEGER PRIMARY KEY, name TEXT UNIQUE COLLATE NOCASE, words INTEGER);
CREATE TABLE members (article INTEGER, category INTEGER, PRIMARY KEY (article, category)) WITHOUT ROWID;
CREATE TABLE links (source INTEGER, target INTEGER, PRIMARY KEY (source, target)) WITHOUT ROWID;
-- The names that hold a stem. `length` counts a name's distinct stems; `namesakes`, the articles with its key.
CREATE TABLE postings (
    word TEXT, name INTEGER, article INTEGER, length INTEGER, namesakes INTEGER, PRIMARY KEY (word, name)
) WITHOUT ROWID;
"""

# A template may be defined after the pages that use it, or in another part of the dump.
_TEMPLATES = """
CREATE TEMP TABLE marks (kind TEXT, template TEXT, PRIMARY KEY (template, kind)) WITHOUT ROWID;
INSERT OR IGNORE INTO marks SELECT kind, title FROM facts WHERE kind IN ('disambiguating', 'hiding');
INSERT OR IGNORE INTO marks
    SELECT m.kind, f.title FROM facts f CROSS JOIN marks m ON m.template = f.other WHERE f.kind = 'template redirect';
INSERT INTO facts
    SELECT iif(m.kind = 'hiding', 'hidden', 'disambiguation'), f.title, ''
    FROM facts f CROSS JOIN marks m ON m.template = f.other
    WHERE f.kind IN ('article template', 'category template') AND (f.kind = 'category template') = (m.kind = 'hiding');
"""

_TITLES = """
INSERT OR IGNORE INTO redirects SELECT title, other FROM facts WHERE kind = 'redirect' AND title != other ORDER BY 1, 2;
INSERT INTO articles (title)
    SELECT title FROM facts WHERE kind = 'article' AND title NOT IN (SELECT title FROM redirects)
    EXCEPT SELECT title FROM facts WHERE kind = 'disambiguation' ORDER BY 1;
INSERT INTO names (title, article, key) SELECT title, id, key_of(title) FROM articles;
INSERT INTO names (title, article, key)
    SELECT r.title, a.id, key_of(r.title) FROM redirects r LEFT JOIN redirects onward ON onward.title = r.target
    JOIN articles a ON a.title = coalesce(onward.target, r.target);
CREATE INDEX names_by_key ON names (key, article);
"""

_RELATIONS = """
INSERT OR IGNORE INTO categories (name)
    SELECT other FROM facts WHERE kind = 'category' EXCEPT SELECT title FROM facts WHERE kind = 'hidden' ORDER BY 1;
INSERT OR IGNORE INTO members
    SELECT n.article, c.id FROM facts f CROSS JOIN names n ON n.title = f.title JOIN categories c ON c.name = f.other
    WHERE f.kind = 'category' ORDER BY 1, 2;
INSERT OR IGNORE INTO links
    SELECT s.article, t.article FROM facts f CROSS JOIN names s ON s.title = f.title JOIN names t ON t.title = f.other
    WHERE f.kind = 'link' AND s.article != t.article ORDER BY 1, 2;
DROP TABLE facts;
"""

_WORDS = """
CREATE TEMP TABLE namesakes (key TEXT PRIMARY KEY, articles INTEGER) WITHOUT ROWID;
INSERT INTO namesakes SELECT key, count(DISTINCT article) FROM names GROUP BY key;
INSERT INTO postings
    SELECT w.word, w.name, w.article, w.length, s.articles
    FROM name_words w JOIN names n ON n.id = w.name JOIN namesakes s ON s.key = n.key ORDER BY 1, 2;
UPDATE categories SET words = counted.words FROM (
    SELECT category, count(DISTINCT word) AS words FROM name_words JOIN members USING (article) GROUP BY category
) AS counted WHERE counted.category = categories.id;
"""


def build_index(facts: Iterable[Fact], path: Path, language: str = "en", progress: Progress = silent) -> None:
    """Write the index of some facts. `path` is replaced only once the index is whole."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: it must be a file in a folder that exists", code="bad_output")
    with atomic_write(path, mode=0o644) as draft:
        try:
            with closing(sqlite3.connect(draft)) as database:
                _fill(database, iter(facts), language, progress)
        except sqlite3.OperationalError as error:
            raise LikewireError(f"cannot write {path}, or its temporary files in TMPDIR: {error}") from error


def _fill(database: sqlite3.Connection, facts: Iterator[Fact], language: str, progress: Progress) -> None:
    stems = Stems(language)
    database.create_function("key_of", 1, lambda title: " ".join(stems.of_title(title)))
    database.executescript(_SETUP)
    database.execute("INSERT INTO about VALUES (?, ?)", [language, " ".join(sorted(stems.stop_words))])
    done = 0
    while batch := [(fact.kind.value, fact.title, fact.other) for fact in islice(facts, _BATCH)]:
        database.executemany("INSERT INTO facts VALUES (?, ?, ?)", batch)
        progress("Reading", done := done + len(batch), 0)

    progress("Indexing", 0, 3)
    database.executescript(_TEMPLATES)
    database.executescript(_TITLES)
    if not database.execute("SELECT 1 FROM articles").fetchone():
        raise InputError("found no article to index", code="no_articles")
    progress("Indexing", 1, 3)
    database.executescript(_RELATIONS)
    progress("Indexing", 2, 3)
    database.executemany("INSERT INTO name_words VALUES (?, ?, ?, ?)", _name_words(database))
    database.executescript(_WORDS)
    progress("Indexing", 3, 3)


def _name_words(database: sqlite3.Connection) -> Iterator[tuple[str, int, int, int]]:
    for name, article, key in database.execute("SELECT min(id), article, key FROM names GROUP BY key, article"):
        words = set(key.split())
        yield from ((word, name, article, len(words)) for word in words)
