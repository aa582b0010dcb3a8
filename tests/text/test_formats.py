import csv
import gzip
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewire
from likewire import limits
from likewire.text.files import read_all
from support import needs
from support.documents import docx, epub, mail, mbox, multipart, odt, paragraph, pdf, pptx, xlsx, zipped
from support.notes import COMMENTED

SAMPLES = {
    "a.pdf": pdf("high tide"),
    "a.docx": docx(paragraph("high tide")),
    "a.odt": odt("<text:p>high tide</text:p>"),
    "a.epub": epub(["<p>high tide</p>"]),
    "a.html": b"<!DOCTYPE html><html><body><p>high <b>tide</b></p></body></html>",
    "a.eml": mail("tide", subject="high"),
    "a.mbox": mbox(mail("tide", subject="high")),
    "a.pptx": pptx("high", "tide"),
    "a.xlsx": xlsx({"A1": "high", "C2": "tide"}),
    "a.rtf": b"{\\rtf1 high {\\b tide}}",
    "a.tex": b"\\documentclass{article}\\begin{document}high \\emph{tide}\\end{document}",
    "a.ipynb": b'{"cells": [{"cell_type": "markdown", "source": ["high ", "tide"]}]}',
    "a.emlx": b"71   \n" + mail("tide", subject="high") + b'<?xml version="1.0"?>\n<plist><key>flags</key></plist>',
    "a.md": b"high tide\n",
    "a.txt": b"high tide\n",
}


def test_public_sample_files_give_their_words_or_are_refused():
    with needs.data("files", "EXPECTED.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        path = needs.data("files", row["file"])
        if row["expected"].startswith("REFUSE"):
            with pytest.raises(likewire.InputError, match="password" if "password" in row["expected"] else "scanned"):
                list(likewire.read(path))
        else:
            text = "\n".join(document.text for document in likewire.read(path))
            assert [word for word in row["expected"].split() if word not in text] == [], row["file"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_in_upper_case_with_no_ending_or_gzipped(name, words):
    data = SAMPLES[name]
    assert words(name, data) == words(name.upper(), data) == words("a", data) == "high tide"
    assert words(f"{name}.gz", gzip.compress(data)) == "high tide"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_is_read_in_any_usual_encoding(encoding, words):
    text = "Le café était très fréquenté à Noël, et l’hôtel coûtait £25."
    assert words("a.txt", text.encode(encoding)) == text


def test_docx_gives_tables_text_boxes_and_notes_once_and_no_deleted_text(words):
    box = f"<w:txbxContent>{paragraph('boxed')}</w:txbxContent>"
    body = (
        paragraph("spin", "naker")
        + f"<w:tbl><w:tr><w:tc>{paragraph('left')}</w:tc><w:tc>{paragraph('right')}</w:tc></w:tr></w:tbl>"
        + f"<w:p><w:t>before</w:t><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>"
        + "<w:p><w:del><w:delText>struck</w:delText></w:del><w:instrText>PAGEREF</w:instrText></w:p>"
        + "<w:p><w:t>one</w:t><w:tab/><w:t>two</w:t></w:p>"
    )
    data = docx(body, footnotes=paragraph("noted"), header1=paragraph("headed"))
    assert words("a.docx", data) == "spinnaker left right before boxed one two noted headed"


def test_odt_gives_tables_text_boxes_and_notes_and_no_deleted_text(words):
    body = (
        "<text:tracked-changes><text:p>struck</text:p></text:tracked-changes>"
        "<text:h>spin<text:span>naker</text:span><text:s/>sail</text:h>"
        "<table:table-cell><text:p>left</text:p></table:table-cell>"
        "<text:p>word<text:note><text:note-citation>1</text:note-citation><text:p>noted</text:p></text:note>"
        "<draw:text-box><text:p>boxed</text:p></draw:text-box></text:p>"
    )
    assert words("a.odt", odt(body)) == "spinnaker sail left word noted boxed"


def test_epub_is_read_in_spine_order_despite_obfuscated_fonts(read):
    chapters = ["<html><head><title/><script src='x'/></head><body><p>first</p></body></html>", "<p>second</p>"]
    [book] = read("a.epub", epub(chapters, encrypted="book/font.otf"))
    assert (book.title, book.text.split()) == ("A Book", ["first", "second"])


def test_html_parts_words_where_a_browser_does_and_leaves_out_what_no_one_reads(read):
    page = (
        "<title>Tides &amp; moons</title><style>p{}</style><nav>Home</nav><script>var x</script><!-- hidden -->"
        "<p><b>S</b>pring<br>ne&shy;ap</p><table><tr><td>ebb<td>flood</table><ul><li>one<li>two</ul>"
    )
    [document] = read("a.html", page.encode())
    assert document.title == "Tides & moons"
    assert " ".join(document.text.split()) == "Tides & moons Spring neap ebb flood one two"


@pytest.mark.parametrize("source", COMMENTED)
def test_markdown_leaves_out_private_comments(read, source):
    [document] = read("a.md", source.encode())
    assert re.findall("[a-z]+", document.text) == COMMENTED[source].split()
    assert "secret" not in document.title


def test_markdown_gives_its_words_without_link_targets_or_front_matter(read):
    [document] = read("a.md", b"---\ntitle: Tides\nlayout: post\n---\nSee **the** [chart](https://example.org/x).")
    assert (document.title, document.text.split()) == ("Tides", ["Tides", "See", "the", "chart."])


def test_pdf_joins_a_word_that_a_line_end_broke(words):
    assert words("a.pdf", pdf("the spin-", "naker flew")) == "the spinnaker flew"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (mail("<style>p{}</style><p>only<br>markup</p>", "text/html"), "Tides only markup"),
        (mail("body", subject="=?utf-8?q?Z=C3=BCrich?= tides"), "Zürich tides body"),
        (mail("café crème", "text/plain; charset=no-such", subject="Zürich"), "Zürich café crème"),
        (multipart("alternative", ("X: y", "said once"), ("Content-Type: text/html", "said once")), "Tides said once"),
        (multipart("alternative", ("X: y", "see"), ("Content-Type: text/html", "all the news")), "Tides all the news"),
        (multipart("mixed", ("X: y", "body"), ("Content-Disposition: attachment", "private")), "Tides body"),
        (multipart("mixed", ("Content-Type: message/rfc822", "Subject: Old\n\nforwarded")), "Tides Old forwarded"),
    ],
    ids=["html only", "encoded subject", "wrong charset", "alternatives", "stub", "attachment", "forwarded"],
)
def test_mail_gives_its_subject_and_body(data, expected, words):
    assert words("a.eml", data) == expected


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_message_keeps_its_id_when_others_leave_the_mailbox(read, line_end):
    first, second = mail("one\n\nFrom here on it is prose\n>From there too"), mail("two")
    before = read("a.mbox", mbox(first, second, second).replace(b"\n", line_end))
    assert len({document.id for document in before}) == 3
    assert before[0].text.endswith("From here on it is prose\nFrom there too")
    assert [document.id for document in read("a.mbox", mbox(second))] == [before[1].id]


def test_a_damaged_message_costs_a_mailbox_none_of_the_others(tmp_path):
    nested = b"Content-Type: message/rfc822\n\n" * 600
    (tmp_path / "a.mbox").write_bytes(mbox(mail("one"), nested, mail("three")))
    faults = []
    found = read_all([tmp_path], lambda path, error: faults.append(str(error)))
    assert [document.text.split()[-1] for document in found] == ["one", "three"]
    assert len(faults) == 1 and faults[0].startswith("message 2: it is damaged")


REFUSED = {
    "scan.pdf": (pdf("Scanned by a scanner", picture=True), "scanned_file"),
    "cut.pdf": (SAMPLES["a.pdf"][:40], "damaged_file"),
    "cut.docx": (SAMPLES["a.docx"][:-30], "damaged_file"),
    "cut.txt.gz": (gzip.compress(b"high tide" * 50)[:-12], "damaged_file"),
    "hollow.docx": (zipped({"other": ""}), "damaged_file"),
    "entities.odt": (zipped({"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><p>&b;</p>'}), "damaged_file"),
    "locked.odt": (odt("", "<manifest:encryption-data/>"), "locked_file"),
    "drm.epub": (epub(["\x01\x02"], encrypted="book/text/ch%200.xhtml"), "locked_file"),
    "secret.eml": (multipart("encrypted", ("X: y", "Version: 1")), "locked_file"),
    "photo.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "unsupported_file"),
    "letter.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 high tide", "unsupported_file"),
    "files.zip": (zipped({"a.txt": "high tide"}), "unsupported_file"),
    "empty.txt": (b"", "empty_file"),
    "blank.html": (b"<script>x</script>", "empty_file"),
    "many.html": (b"<p>" * 2_000_001, "limit_exceeded"),
    "many.bib": (b"@a{" * 200_001, "limit_exceeded"),
    "deep.html": (b"<div>" * 6000, "limit_exceeded"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_name_and_reason(name, read):
    data, code = REFUSED[name]
    with pytest.raises(likewire.InputError, match=name) as refusal:
        read(name, data)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", b"tide " * 2000),
        ("a.txt.gz", gzip.compress(b"tide " * 2000)),
        ("a.docx", docx(paragraph("tide " * 2000))),
        ("a.epub", epub(["tide " * 500] * 4)),
        ("a.mbox", mbox(mail("tide " * 2000))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_size_limit_holds_for_what_a_file_unpacks_to(name, data, read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.FILE_BYTES._replace(most=5000))
    with pytest.raises(likewire.InputError, match="over the limit of 5,000 bytes"):
        read(name, data)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4), st.integers(0, 4)), min_size=1, max_size=3))
def test_a_corrupted_file_is_read_or_refused_and_never_crashes(name, read, changes):
    data = bytearray(SAMPLES[name])
    for share, new, length in changes:
        place = int(share * len(data))
        data[place : place + length] = new
    try:
        assert all(f"{document.id}{document.title}{document.text}".encode() for document in read(name, bytes(data)))
    except likewire.InputError as error:
        assert error.code != "invalid_input"


def test_reading_plain_text_loads_no_other_parser(tmp_path):
    (tmp_path / "a.txt").write_text("high tide")
    script = "import likewire, sys; list(likewire.read(sys.argv[1])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {
        "pypdfium2",
        "selectolax",
        "markdown_it",
        "defusedxml",
        "numpy",
        "bibtexparser",
        "pylatexenc",
        "striprtf",
    }.intersection(loaded)
