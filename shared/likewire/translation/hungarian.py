"""What Hungarian does to a dictionary's headwords: chains of suffixes, and prefixes on verbs."""

import re
from collections.abc import Iterator

from likewire.translation.language import Language

_STOP_WORDS = """
a abban ahhoz ahogy ahol aki akik akkor akár alatt amely amelyek amelyeket amelyet amelynek ami amikor amit amíg annak
arra az azok azon azonban azt aztán azzal azért be bár csak de e ebben egy egyes egyik ehhez el ellen ennek erre ez
ezek ezeket ezen ezt ezzel ezért fel felé fog ha hanem hiszen hogy hogyan hol honnan hova hány illetve is itt kell ki
kik kinek kit között közül le legyen lehet lehetnek lenne lenni lesz lett maga majd meg mellett mely melyek melyik
mennyi mert mi miatt mik mikor milyen minden mint mire mit mivel miért már még míg nagyon ne nek nem nincs néhány
nélkül olyan ott pedig sem sok során szerint számára sőt tehát után vagy vagyis valamint való van vannak vele volna
volt voltak által én és így ön úgy ő ők őket
"""
# Outermost first: case, then possessor and number, then endings of verbs and adjectives, then derivations.
_SUFFIXES = [
    """ba be ban ben ból ből ra re ról ről tól től nak nek nál nél hoz hez höz val vel ért ig ként kor vá vé ul ül
    t at et ot öt n an en on ön""",
    "k ak ek ok ök a e ja je i ai ei jai jei uk ük juk jük ik aik eik jaik jeik nk unk ünk ink aink eink m om em",
    """ni ani eni nia nie niuk t tt ott ett ött ta te tak tek ták ték otta ette ötte ottak ettek ották ették ják nak nek
    anak enek va ve ó ő na ne ná né jon jen janak jenek i bb abb ebb s as es os ös ú ű""",
    "hat het ás és ság ség",
]
_LAYERS = [tuple(layer.split()) for layer in _SUFFIXES]
_PREFIX = re.compile("^(?:leg|meg|el|ki|be|fel|le|át|össze|vissza|rá)(?=...)")
_ASSIMILATED = re.compile(
    r"(?:(.)\1|s(sz)|c(cs)|z(zs)|[gnlt]([gnlt]y))(?:al|el|á|é)$"
)  # -val and -vá after a consonant
_LAST_LETTER = re.compile("(.*?)(.)([gnlt]y|[cz]s|sz|.)")  # some letters are written with two characters
_SHORTENED = {"á": "a", "é": "e"}


def _strip_suffixes(word: str, layer: tuple[str, ...]) -> Iterator[str]:
    for suffix in layer:
        if word.endswith(suffix) and len(root := word.removesuffix(suffix)) >= 2:
            yield root
            if root[-1] in _SHORTENED:
                yield root[:-1] + _SHORTENED[root[-1]]


def _restored(root: str) -> Iterator[str]:
    """The headwords that shrink to this root before a suffix: vizet from víz, baglyok from bagoly."""
    yield root + "ik"
    if not (last := _LAST_LETTER.fullmatch(root)):
        return
    head, before, letter = last.groups()
    yield from (head + before + vowel + letter for vowel in "oeö" if not {before, letter} & set("aáeéiíoóöőuúüű"))
    yield head + before.translate(str.maketrans("aeiuü", "áéíúű")) + letter


def _lemmas(word: str) -> Iterator[tuple[str, int]]:
    costs = {word: 0}
    if (plain := _ASSIMILATED.sub(lambda found: found[found.lastindex or 0], word)) != word:
        costs[plain] = 1
    for layer in _LAYERS:
        for form, cost in list(costs.items()):
            for root in _strip_suffixes(form, layer):
                costs[root] = min(costs.get(root, cost + 1), cost + 1)
    for form, cost in costs.items():
        for root, extra in {_PREFIX.sub("", form): 2, form: 0}.items():
            yield root, cost + extra
            if cost and len(root) > 1:
                yield from ((lemma, cost + extra + 1) for lemma in _restored(root))


HUNGARIAN = Language(
    code="hun",
    stop_words=frozenset(_STOP_WORDS.split()),
    lemmas=_lemmas,
    frames=("{}", "{} vmit", "{} vkit"),
    joints=("",),
    particles=frozenset(),
    spellings=(("ció", "tion"), ("ikus", "ic"), ("izmus", "ism"), ("sz", "s"), ("cs", "ch"), ("kv", "qu")),
)
