"""A document's own words are read, and nothing of what its tools put around them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewire.text.formats.latex import read_latex
from likewire.text.formats.markdown import read_markdown
from likewire.text.formats.page import read_page
from likewire.text.formats.typesetting import with_whole_letters, with_whole_words
from support.documents import mail, pdf, pptx

PROSE = "The tide comes in twice a day, and the boats wait for it behind the harbour wall."
LINKS = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ("Sport", "Games", "Offers"))
FRAMES = [
    f'<header>Daily Paper</header><ul class="x1">{LINKS}</ul>%s<footer>All rights reserved</footer>',
    f'<div id="onetrust-banner-sdk">{"Vendors store data. " * 20}</div>%s<div class="siteFooter">Imprint</div>',
    '<div class="x1"><p>We use cookies to sell things.</p><button>Accept</button></div>%s<aside>Gossip</aside>',
    '<div class="page has-sidebar">%s<div class="sidebar">Horoscopes</div></div>',
]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("tag", ["main", "article", "div"])
def test_a_page_is_read_without_its_site(frame, tag, words):
    page = frame % f"<{tag}><h1>Tides</h1><p>{PROSE}</p></{tag}>"
    assert words("a.html", page) == words("a.mht", mail(page, "text/html")) == f"Tides {PROSE}"


def test_what_is_small_and_outside_the_main_part_needs_no_name(words):
    page = f"<div>Sale today</div><main><article><p>{PROSE}</p></article><aside>Gossip</aside></main><p>Imprint</p>"
    assert words("a.html", page) == PROSE


@pytest.mark.parametrize(
    "page",
    [
        f'<div class="menu"><p>{PROSE}</p></div>',
        f'<h1>Baking</h1><section id="cookies"><p>{PROSE}</p></section><p>{PROSE * 2}</p>',
        f'<article><header><h1>Tides</h1>Sub</header><div class="cookie">{PROSE}</div><aside>Note</aside></article>',
        f"<main>Welcome</main><div>{PROSE}</div>",
        f"<h1>Bookmarks</h1><ul>{LINKS}</ul>",
        f"<footer>{PROSE}</footer>",
        f'<form><div class="social-media post">{PROSE}</div></form>',
    ],
)
def test_no_rule_costs_a_page_its_own_text(page, words):
    assert words("a.html", page) == words("a.eml", mail(page, "text/html", subject=""))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("high % secret\nwater 5\\% up", "high water 5% up"),
        (r"Qu\'ebec Z\"{u}rich gar\c{c}on Stra\ss e na\"\i ve", "Québec Zürich garçon Straße naïve"),
        (r"high $\alpha$ \[x\] $$y$$ \(z\) \begin{align*}w\end{align*} water", "high water"),
        ("it costs $5\n\nand more", "it costs 5 and more"),
        (r"high \citep[p.~3]{key} \href{http://a.b/%20}{water} \label{sec:x}", "high water"),
        (r"\newcommand{\a}[1]{\b{#1}}\def\c#1{d}\section*{High}\textcolor{red}{water}", "High water"),
        (r"\begin{tabular}{ll}high & water\\[2pt]\end{tabular}", "high water"),
        (r"\begin{figure}[htb]\includegraphics[width=3cm]{a.pdf}\caption{high water}\end{figure}", "high water"),
        (r"high \iffalse secret \ifx a\fi secret \fi water", "high water"),
        (r"\usepackage{x}\title{High}\author{Smith}\begin{document}water\end{document}secret", "High water"),
    ],
)
def test_latex_gives_its_prose(source, expected, words):
    assert words("a.tex", source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "\n---\n\n# a comment\ndate created: 2026\ntags:\n  - secret\n...\nhigh water",
        '+++\n[extra]\nkind = "secret"\n+++\nhigh water',
        "---\nabstract: >\n  high\n  water\nstatus: secret\n---\n",
        "[[Secret|high]] [[water#^secret]] ![[secret.png|300]] ^secret1",
        "| [[Secret\\|high]] | water |\n| - | - |",
        "tags:: secret\nalias:: secret\n\n- [high]([[secret]])\n  id:: 6571\n  collapsed:: true\n- water",
        "- high\n  :LOGBOOK:\n  CLOCK: [2026-01-01 Thu]\n  :END:\n- water {{embed [[secret]]}}",
        "> [!warning]- high\n\n```dataview\nLIST FROM secret\n```\n$$\n\\frac12\n$$\nwater $\\alpha$",
        "---\nhigh\n\n---\nwater",
        "---\n\nexcalidraw-plugin: parsed\n\n---\n==⚠  Switch view ⚠== Secret\n\n"
        "%%\n# Excalidraw Data\n## Text Elements\n"
        "high ^aB3dE6g8\n\nwater ^aB3dE6g9\n\n## Embedded Files\n1a: [[secret]]\n\n## Drawing\n```json\n{}\n```\n%%",
    ],
)
def test_a_note_reads_as_it_is_shown(source, words):
    assert words("a.md", source) == "high water"


def test_a_page_or_a_text_loses_front_matter_too_but_no_prose(words):
    assert words("a.txt", "---\nlayout: secret\n---\nhigh water") == "high water"
    assert words("a.html", "---\nlayout: secret\ntitle: high\n---\n<p>water</p>") == "high water"
    assert "went well" in words("a.txt", "---\nDate: Monday\nIt went well.\n---\nhigh water")


def test_code_and_prices_in_a_note_stay_as_they_are(words):
    assert words("a.md", "`[[a|b]]` costs $5 or $6, and 2 ^10") == "[[a|b]] costs $5 or $6, and 2 ^10"


def test_a_notebook_gives_its_prose_and_comments_or_else_its_code(words):
    code = {"cell_type": "code", "source": ["# water\n", "import secret"], "outputs": [{"text": "secret"}]}
    assert (
        words("a.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": "# high"}, code]})) == "high water"
    )
    assert words("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": "tide = 1"}]})) == "tide = 1"


def test_a_drawing_gives_its_labels(words):
    shapes = [{"type": "text", "text": "high water"}, {"text": "secret", "isDeleted": True}, {"type": "arrow"}]
    drawing = json.dumps({"type": "excalidraw", "elements": shapes})
    assert words("a.excalidraw", drawing) == words("a.json", drawing) == "high water"


def test_slides_come_in_their_order_with_their_notes(read):
    [talk] = read("a.pptx", pptx("first", "second", notes="spoken"))
    assert (talk.title, talk.text.split()) == ("first", ["first", "spoken", "second"])


def test_rtf_gives_its_text_in_its_code_page_without_targets_or_pictures(words):
    link = rb'{\field{\*\fldinst{HYPERLINK "http://secret"}}{\fldrslt high}}'
    source = (
        rb"{\rtf1\ansicpg1251{\fonttbl{\f0 Arial;}}" + link + rb"{\pict " + b"0a" * 99 + b"} \\'ec\xee\\u1088?\\'e5}"
    )
    assert words("a.rtf", source) == "high море"


@pytest.mark.parametrize(
    ("set_as", "expected"),
    [
        ("\x1cne o\x1ber sta\x1b, \x13un\x14 \x10word\x11", "fine offer staff,  un   word "),
        ("e\x0ecient \x0csh over\row na\x7f\x10ve\r\n", "efficient fish overflow naïve\r\n"),
        ("Qu´ebec Z¨ urich na¨ıve gar¸con franc¸ais `a", "Québec Zürich naïve garçon français à"),
        ("Zu¨rich Jose´ Martı´nez Pozna´n Espa˜na", "Zürich José Martínez Poznań España"),
        ("`east' `all' it´s John´s", "`east' `all' it´s John´s"),
    ],
)
def test_tex_glyphs_become_letters(set_as, expected):
    assert with_whole_letters(set_as) == expected


def test_a_pdf_has_its_accents_on_their_letters(words):
    assert words("a.pdf", pdf(r"Qu\302ebec")) == "Québec"


@pytest.mark.parametrize(
    ("scanned", "expected"),
    [
        ("har-\r\nbour ves¬ \n sel an\u00ad\nchor HAR-\nBOUR sum-\n\n\fmer", "harbour vessel anchor HARBOUR summer"),
        ("well-\nknown sea-\nand up-to-\ndate Anglo-\nSaxon", "well- known sea- and up-to- date Anglo- Saxon"),
        ("sea-wall sea-\nwall 1990-\n1995 a -\nlist", "sea-wall sea- wall 1990- 1995 a - list"),
    ],
)
def test_words_are_joined_across_line_ends_but_compounds_are_not(scanned, expected, words):
    assert words("a.txt", scanned) == expected


PIECES = [
    *"{}[]$%\\\n |^-´`<>",
    *(r"\begin{align}", r"\end{align}", r"\cite", r"\iffalse", r"\'", r"\c", r"\title{", r"\def\a", "e"),
    *("[[", "]]", "%%", "---\n", "a: b", "a:: b", "```", "<main>", "<footer>", "<article>", "<h1>", "<a href=x>"),
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_markup_crashes_a_reader_or_costs_the_text_above_it(markup):
    source = f"{PROSE}\n\n{markup}"
    texts = [reader(source).text for reader in (read_latex, read_markdown, read_page)]
    assert all(PROSE in text for text in (*texts, with_whole_words(with_whole_letters(source))))
