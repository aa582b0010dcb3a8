"""The files that 0.1.0 published, with titles, to leave tests/client/published-1.sql. They must not change."""

RECORD = "TY  - JOUR\nTI  - {0} seen\nAB  - The {0} was in orbit.\nUR  - https://example.org/{0}\nER  - \n\n"
ROWS = ["the comet has a tail\n", "the rocket left at dawn\n", "the planet has rings\n"]
FILES = {
    "page.html": "<main><p>The comet passed the planet, and left its orbit for good.</p></main>"
    "<footer>Imprint</footer>",
    "note.md": "---\ndate created: 2026\n---\nThe [[Private|comet]] passed.",
    "paper.tex": "\\section{Comets} The rocket $x$ left.",
    "scan.txt": "The co-\nmet passed the pla-\nnet.",
    "library.ris": RECORD.format("comet") + RECORD.format("rocket"),
    "rows.csv": "text\n" + "".join(ROWS),
    "scopus.csv": "Article Title,Abstract,DOI\nComets,They have tails. © 2026 Elsewhere,10.1000/a\n",
    "keyed.csv": "id,title,abstract,doi\na,Comets,They have <i>tails</i>.,10.1000/a\n",
    "scan.txt.bak": "The comet passed.",
}


def write_files(folder):
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())
