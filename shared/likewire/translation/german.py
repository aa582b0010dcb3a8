"""What German does to a dictionary's headwords."""

import re
from collections.abc import Iterator

from likewire.translation.language import Language

_STOP_WORDS = """
ab aber alle allem allen aller alles als also am an ans auch auf aus außer bei beim bereits bin bis bist da dabei
dadurch dafür daher damit dann daran darauf darf darin darüber das dass davon dazu dem den denen denn der deren des
deshalb dessen dich die dies diese diesem diesen dieser dieses dir doch dort du durch dürfen ein eine einem einen einer
eines einige einigen einiger er es etwa etwas euch für gab geben gegen gewesen gibt habe haben hat hatte hatten hätte
hätten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer ihres im in indem ins ist ja jede jedem jeden jeder jedes
jedoch jene kann kein keine keinem keinen keiner konnte konnten können könnte könnten man mein meine mich mir mit muss
musste mussten müssen nach nachdem nicht noch nun nur ob obwohl oder ohne schon sehr sei seien sein seine seinem seinen
seiner seines seit sich sie sind so solche soll sollen sollte sollten sondern sowie sowohl um und uns unser unsere
unter viel viele vielen vom von vor wann war waren warum was wegen weil welche welchem welchen welcher welches wem wen
wenn wer werden weshalb wessen wie wieso wieviel wieviele wir wird wo wobei wodurch wofür wogegen woher wohin womit
wonach woran worauf woraus worden worin worum worüber wovon wozu wurde wurden während wäre wären würde würden zu zum
zur zwar zwischen über
"""
_ENDINGS = """
d de dem den der des e em en er ere erem eren erer eres ern es est este esten ester estes et ete eten eter etes in innen
n nen s sen ses st ste stem sten ster stes t te tem ten ter tes
"""
_PARTICLES = (
    "ab an auf aus bei dar durch ein fest fort her hervor hin mit nach statt teil um vor weg zu zurück zusammen"
)
_PARTICIPLE_OR_INFINITIVE_MARK = re.compile(f"^(?:ge|({_PARTICLES.replace(' ', '|')})(?:ge|zu))(?=...)")
_STRONG_VERB = re.compile(f"({_PARTICLES.replace(' ', '|')})([^aeiouäöü]+)(?:ie|[aiouä])([^aeiouäöü]+?)(?:en|t)?")
_PLAIN_VOWELS = str.maketrans("äöü", "aou")


def _lemmas(word: str) -> Iterator[tuple[str, int]]:
    unmarked = _PARTICIPLE_OR_INFINITIVE_MARK.sub(lambda found: found[1] or "", word)
    for form, changes in {unmarked: 1, word: 0}.items():
        for ending in ["", *_ENDINGS.split()]:
            if form.endswith(ending) and len(root := form.removesuffix(ending)) >= 3:
                cost = changes + bool(ending) + (len(ending) > 2)
                yield root, cost
                if ending:
                    yield root.translate(_PLAIN_VOWELS), cost + 1
                    yield root + "e", cost + 1
                    yield root + ("n" if root.endswith(("el", "er")) else "en"), cost + (not ending.startswith("t"))
    if strong := _STRONG_VERB.fullmatch(word):  # the dictionary lists `fand`, but not `stattfand`
        yield from ((f"{strong[1]}{strong[2]}{vowel}{strong[3]}en", 3) for vowel in ("a", "e", "ei", "i", "ie"))
    yield word.replace("ss", "ß"), 1
    yield word.replace("ae", "ä").replace("oe", "ö").replace("ue", "ü"), 1


GERMAN = Language(
    code="deu",
    stop_words=frozenset(_STOP_WORDS.split()),
    lemmas=_lemmas,
    frames=(
        "{}",
        "etw {}",
        "sich {}",
        "jdn {}",
        "jdnetw {}",
        "es {}",
        "ersie {}",
        "ersiees {}",
        "ichersie {}",
        "wirsie {}",
    ),
    joints=("", "s", "es", "n", "en"),
    particles=frozenset(_PARTICLES.split()),
    spellings=(("isch", "ic"), ("ität", "ity"), ("ier", ""), ("sch", "sh"), ("ismus", "ism"), ("w", "v")),
)
