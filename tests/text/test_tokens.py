import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.text.stems import stemmer
from likewire.text.tokens import LONGEST, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The U.S. e-mail_box, 42!", ["the", "mail", "box", "42"]),
        ("Ｆｕｌｌ ｗｉｄｔｈ ﬁne", ["full", "width", "fine"]),
        ("co\u00adoperate Brand™", ["cooperate", "brand"]),
        ("İSTANBUL ΟΔΟΣ οδοσ", ["istanbul", "οδος", "οδος"]),
        ("Größe МОСКВА́", ["größe", "москва"]),
        ("كَتَبَ الـكتاب، שָׁלוֹם", ["كتب", "الكتاب", "שלום"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("中文字abc", ["中", "中文", "文", "文字", "字", "abc"]),
        ("ｶﾞｽ 한국", ["ガ", "ガス", "ス", "한", "한국", "국"]),
        ("ภาษา", ["ภา", "ภาษ", "าษ", "าษา", "ษา"]),
        ("good😀bye \ud800 " + "x" * (LONGEST + 1), ["good", "bye"]),
    ],
)
def test_each_script_is_cut_by_its_own_rule(text, expected):
    assert tokens(text) == expected


@given(st.text(st.characters(codec="ascii")))
def test_the_quick_path_for_ascii_gives_the_same_tokens(text):
    assert tokens(text) == tokens(text + " §")


@given(st.text("éÉüñőǺẫ한글がぱйё "))
def test_decomposed_text_gives_the_same_tokens(text):
    assert tokens(unicodedata.normalize("NFD", text)) == tokens(text)


@given(st.text())
def test_no_token_could_break_a_line_of_the_vocabulary(text):
    assert all(token.split() == [token] and token.encode() for token in tokens(text))


def test_a_language_without_a_stemmer_keeps_its_tokens():
    assert stemmer("en-GB")(["orbits", "orbiting"]) == ["orbit", "orbit"]
    assert stemmer("zh")(["中文"]) == ["中文"]
