"""What a wiki's editors write by habit, by the language that its dump's header names.

The header lists namespaces, but none of this. Any language has the English switches, and its templates tell the rest.
"""

import re
from typing import NamedTuple

from likewire.text.stems import primary_language

_NOTHING = "(?!)"


class _Words(NamedTuple):
    qualifier: str = _NOTHING  # in brackets after the title of a disambiguation page
    disambiguating: str = _NOTHING  # the usual templates, since a part of a dump may not define them
    hiding: str = _NOTHING
    hidden_switch: str = _NOTHING  # the language's own spelling of __HIDDENCAT__
    no_subject: str = _NOTHING  # categories of stubs, births and deaths


_WORDS = {
    "en": _Words(
        "disambiguation",
        "(?:[a-z-]{1,20} ){0,3}disambiguation|disambig|disamb|dab|hndis|geodis",
        "hidden ?cat|(?:hidden|tracking|maintenance) category",
        no_subject="^(?:All |Articles |Pages |Redirects |Living people$|Year of )|(?: stubs| births| deaths)$",
    ),
    "de": _Words(
        "Begriffsklärung",
        "Begriffsklärung",
        hidden_switch="VERSTECKTE_KATEGORIE|WARTUNGSKATEGORIE",
        no_subject="^(?:Geboren |Gestorben |Mann$|Frau$)",
    ),
    "es": _Words(
        "desambiguación",
        "desambiguación",
        hidden_switch="CATEGOR[ÍI]AOCULTA|CATOCULTA",
        no_subject="^(?:Nacidos en |Fallecidos en |Personas vivas$|Hombres$|Mujeres$)",
    ),
    "fr": _Words("homonymie", "homonymie", hidden_switch="CATCACHEE", no_subject="^(?:Naissance|Décès) (?:en|à) "),
    "hu": _Words(
        "egyértelműsítő lap",
        "egyért",
        hidden_switch="REJTETTKAT|REJTETTKATEGÓRIA",
        no_subject="^(?:Csonkok |Élő személyek$)|(?:született|elhunyt) személyek$",
    ),
}


class Conventions:
    def __init__(self, language: str) -> None:
        words = _WORDS.get(primary_language(language), _Words())
        self.disambiguation_title = re.compile(rf"\((?:{words.qualifier})\)$")
        self.disambiguating_template = re.compile(words.disambiguating, re.I)
        self.hiding_template = re.compile(words.hiding, re.I)
        self.hidden_switch = re.compile(f"__(?:HIDDENCAT|{words.hidden_switch})__")
        self.no_subject = re.compile(words.no_subject)
