"""The page's readers of files, in a browser, against the library's."""

import base64
import csv
import gzip
import struct

import pytest

import likewire
from likewire.text.tables import columns
from likewire.text.tokens import tokens
from support import needs
from support.documents import docx, epub, mail, mbox, multipart, ods, odt, paragraph, pdf, xlsx, zipped
from support.exports import EXPORTS, UNLINKED_EXPORTS
from support.notes import COMMENTED

pytestmark = pytest.mark.server

READ = """async ([name, content, encoding]) => {
    const { readFile } = await import("./static/files/read.js");
    const file = new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name);
    const reason = (error) => (error.name === "InputError" ? error.code : error.stack);
    return readFile(file, encoding ?? undefined).catch(reason);
}"""
PAGE = "<html><title>Tides</title><style>p {}</style><nav>menu</nav><p>hi<b>gh</b> water<p>at&nbsp;noon"
ALIKE = {
    "wide.TXT": "Grüße from the shore".encode("utf-16"),
    "marked.txt": "Grüße from the shore".encode("utf-8-sig"),
    "packed.txt.gz": gzip.compress(b"high water"),
    "page.html": (PAGE + '<img src="https://example.org/a.png"><script>alert(1)</script>').encode(),
    "no-ending": PAGE.encode("utf-16"),
    "declared.htm": '<meta charset="windows-1250"><p>A hívők előadása és a tűzőgép'.encode("cp1250"),
    "note.md": b"---\r\ntitle: Tides\r\ntags: hidden\r\n---\r\nSee [the chart](http://x.org/a_(b)) of `<water>`\r\n",
    "letter.docx": docx(paragraph("high wa", "ter") + "<w:del><w:t>gone</w:t></w:del>", footnotes=paragraph("note")),
    "letter.odt": odt("<text:p>high<text:s/>wa<text:span>ter</text:span></text:p><text:p>noon</text:p>"),
    "book.epub": epub(["<p>first chapter", "<title/><p>second chapter"]),
    "plain.eml": mail("high water", subject="=?utf-8?q?Gr=C3=BC?= =?utf-8?b?w59l?=").replace(b"\n", b"\r\n"),
    "either.eml": multipart("alternative", ("Content-Type: text/plain", "bare"), ("Content-Type: text/html", "rich")),
    "mixed.eml": multipart(
        "mixed",
        ("Content-Type: text/plain; charset=latin1\nContent-Transfer-Encoding: quoted-printable", "caf=E9 au=\nlait"),
        ("Content-Type: text/plain\nContent-Disposition: attachment", "attached"),
        ("Content-Type: message/rfc822", mail("forwarded", subject="Earlier").decode()),
    ),
    "pointer.eml": multipart("alternative", ("X: y", "see html"), ("Content-Type: text/html", "<p>high water " * 3)),
    "inbox": mbox(mail("first message"), mail("second message")),
}
ROWS = [["Id", "Title", "Body"], ["1", "Tides", "high water"], ["2", "", "low water"]]
COLLECTIONS = {
    **EXPORTS,
    **UNLINKED_EXPORTS,
    "saved.txt": EXPORTS["zotero.ris"].replace("\n", "\r\n").encode("utf-16"),
    "paper.pdf": pdf("The tide brings high wa-", "ter twice a day"),
    "rows.csv": 'A report\r\n\r\nid;Title;Body\r\n1;Tides; "high; ""water""\r\nat noon"\r\n;;\r\n2;;5" low\r\n',
    "rows.tsv": 'label\ttext\n\t"high water\nsea\tlow water\n',
    "bare.csv": "".join(f"sea,the water is high at {hour} today\n" for hour in ("noon", "dawn", "dusk")),
    "numbers.csv": "height,hour\nhigh,noon\nlow,dawn\n",
    "rows.jsonl": '// notes\n{"text": "high } water", "title": NaN}\n{"title": "Tides", "body": ["low", "water"]}\n',
    "wrapped.json": '{"count": 2, "data": [{"text": "high water"}, {"text": "low water"}]}',
    "rows.xlsx": xlsx({"B1": "Title", "D1": "Body", "B2": "Tides", "D2": "high water", "D3": "low water"}),
    "rows.ods": ods(*ROWS),
    "formulas.bib": r'@misc(a, title = "On " # {$x^2$ \"Uber-Tides \cite{b}}, abstract={It costs $5 and 3\% more})',
}
REFUSED = {
    "empty.txt": (b" \n", "empty_file"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0", "unsupported_file"),
    "archive.zip": (zipped({"a.txt": "text"}), "unsupported_file"),
    "short.docx": (docx(paragraph("text"))[:-30], "damaged_file"),
    "entities.odt": (zipped({"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "damaged_file"),
    "locked.odt": (odt("", "<manifest:encryption-data/>"), "locked_file"),
    "locked.epub": (epub(["<p>text"], "book/text/ch%200.xhtml"), "locked_file"),
    "locked.eml": (multipart("encrypted", ("Content-Type: application/pgp-encrypted", "Version: 1")), "locked_file"),
    "letter.rtf": (rb"{\rtf1 water}", "needs_command"),
    "table.csv": (b"id,text\n1,high,water\n", "malformed_corpus"),
    "open.csv": (b'id,text\n1,"water\n', "malformed_corpus"),
    "rows.jsonl": (b'{"text": "water"}\n{"text": ', "malformed_corpus"),
    "open.bib": (b"@article{a, title = {Tides,\n}", "malformed_corpus"),
    "short.pdf": (pdf("high water")[:60], "damaged_file"),
    "scanned.pdf": (pdf("Page 1", picture=True), "scanned_file"),
}


@pytest.fixture
def read(visit, server):
    visitor = visit(server.url)
    visitor.page.goto(server.url)

    def read_one(name, content, encoding=None):
        return visitor.page.evaluate(READ, [name, base64.b64encode(content).decode(), encoding])

    yield read_one
    # The policy covers the parsed files too, and Chromium notes each style in them that it turns down.
    visitor.faults[:] = [fault for fault in visitor.faults if not fault.startswith("Applying inline style")]


def test_the_page_finds_the_same_words_as_the_library(read, tmp_path):
    for name, content in ALIKE.items():
        (tmp_path / name).write_bytes(content)
        expected = [tokens(document.text) for document in likewire.read(tmp_path / name)]
        assert [tokens(document["text"]) for document in read(name, content)] == expected, name


@pytest.mark.everywhere
def test_the_page_takes_the_same_documents_as_the_library_from_pdfs_tables_and_exports(read, tmp_path):
    for name, content in COLLECTIONS.items():
        (tmp_path / name).write_bytes(data := content.encode() if isinstance(content, str) else content)
        expected = list(likewire.read(tmp_path / name))
        found = read(name, data)
        assert isinstance(found, list), (name, found)
        assert [(tokens(each["text"]), each.get("url")) for each in found] == [
            (tokens(each.text), each.url) for each in expected
        ], name
        if name in EXPORTS | UNLINKED_EXPORTS:
            assert [each["title"] for each in found] == [each.title for each in expected], name


def test_the_page_knows_the_columns_that_the_library_knows(visit, server):
    visitor = visit(server.url)
    visitor.page.goto(server.url)
    known = visitor.page.evaluate(
        "import('./static/files/tables/columns.js').then((m) => [m.NAMES, m.REFERENCE_NAMES])"
    )
    for own, library in zip(known, (columns.NAMES, columns._REFERENCE_NAMES), strict=True):
        assert own | {"label": library["label"]} == library


def test_the_page_leaves_out_private_comments(read):
    for source, seen in COMMENTED.items():
        [document] = read("a.md", source.encode())
        assert [token for token in tokens(document["text"]) if token.isalpha()] == seen.split(), source
        assert "secret" not in document["title"]


def test_a_file_as_people_save_it_gives_the_same_words_as_a_clean_one(read):
    text = b"high water at noon on the far shore"
    note = ALIKE["note.md"]
    letter = mail("high water")
    for name, clean, saved in (
        ("a.txt", text, text + b"\0"),
        ("a.txt", text, b"\x1b[32m" + text),
        ("a.md", note, note.replace(b"\r\n", b"  \n")),
        ("a.eml", letter, letter.replace(b"\n", b"\r")),
    ):
        assert tokens(read(name, saved)[0]["text"]) == tokens(read(name, clean)[0]["text"]), saved


def test_a_file_that_cannot_be_read_is_refused_with_its_reason(read):
    assert {name: read(name, content) for name, (content, _) in REFUSED.items()} == {
        name: code for name, (_, code) in REFUSED.items()
    }
    assert read("bomb.txt.gz", gzip.compress(bytes(101 << 20), 1)) == "limit_exceeded"


def test_a_part_that_is_larger_than_its_zip_file_says_is_refused(read):
    def understated(content):
        packed = bytearray(zipped({"content.xml": content}))
        struct.pack_into("<I", packed, packed.rindex(b"PK\1\2") + 24, 12)
        return bytes(packed)

    assert read("a.odt", understated("<a>water</a><!-- more -->")) == "damaged_file"
    assert read("a.odt", understated(bytes(101 << 20))) == "limit_exceeded"


def test_the_encoding_of_a_mail_is_never_guessed_and_the_chosen_one_wins(read):
    for subject, body in (("tűz", "fire"), ("fire", "tűz"), ("=?unknown?q?t=FBz?=", "fire")):
        content = mail(body, subject=subject).decode().encode("cp1250")
        assert read("a.eml", content) == "unknown_encoding"
        assert sorted(read("a.eml", content, "windows-1250")[0]["text"].split()) == ["fire", "tűz"]


def test_mail_is_read_to_a_depth_of_fifty_parts(read):
    def forwarded(times):
        return b"Content-Type: message/rfc822\n\n" * times + mail("high water")

    assert read("a.eml", forwarded(50))[0]["text"].split() == ["Tides", "high", "water"]
    assert read("a.eml", forwarded(51)) == "damaged_file"
    nested = "".join(f"Content-Type: multipart/mixed; boundary={depth}\n\n--{depth}\n" for depth in range(300))
    assert read("a.eml", nested.encode()) == "damaged_file"


def test_a_file_with_any_byte_changed_is_read_or_refused_with_a_reason(read):
    texts = ("mendeley.bib", "zotero.ris", "zotero.csv", "csl.json")
    files = {name: ALIKE[name] for name in ("letter.docx", "book.epub", "mixed.eml")}
    for name, content in (files | {name: EXPORTS[name].encode() for name in texts}).items():
        for place in range(0, len(content), 11):
            found = read(
                name,
                content[:place] + bytes([content[place] ^ (0x5A if name in texts else 0xA5)]) + content[place + 1 :],
            )
            assert isinstance(found, list) or found.isidentifier(), (name, place, found)


def test_real_files_give_their_expected_words(read):
    with needs.data("files", "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for name, expected in ((row["file"], row["expected"]) for row in rows):
        content = needs.data("files", name).read_bytes()
        found = read(name, content)
        if found == "unknown_encoding":
            found = read(name, content, "windows-1250" if "1250" in name else "windows-1252")
        if expected.startswith("REFUSE"):
            assert found in ("locked_file", "scanned_file"), name
        else:
            text = " ".join(document["text"] for document in found)
            assert [word for word in expected.split() if word not in text] == [], name
