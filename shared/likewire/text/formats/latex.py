"""The prose of LaTeX, without its preamble, comments, formulas, drawings and references.

pylatexenc spells the accents and special letters. Its parser recurses, and is too slow for a whole file.
"""

import re
import unicodedata
from functools import cache

from likewire.text.formats import Content, tidy

_UNREAD_ENVIRONMENTS = {
    *("equation", "align", "alignat", "flalign", "eqnarray", "gather", "multline", "displaymath", "math", "dmath"),
    *("IEEEeqnarray", "tikzpicture", "tikzcd", "picture", "pspicture", "circuitikz", "algorithmic", "lstlisting"),
    *("minted", "verbatim", "Verbatim", "comment", "thebibliography", "filecontents", "CCSXML"),
}
# How many arguments in braces are no prose. Those in brackets before and between them go too.
_UNREAD_ARGUMENTS = dict.fromkeys(
    """documentclass usepackage RequirePackage usetikzlibrary usetheme usecolortheme input include includeonly subfile
    includegraphics includepdf includesvg graphicspath lstinputlisting label ref eqref pageref autoref cref Cref vref
    nameref url href hyperref bibliography bibliographystyle addbibresource printbibliography author affiliation affil
    address institute institution email orcid thanks date vspace hspace color textcolor colorbox rowcolor cellcolor
    pagestyle thispagestyle pagenumbering hypersetup geometry lstset tikzset pgfplotsset captionsetup theoremstyle index
    todo cline cmidrule scalebox rotatebox parbox ensuremath selectlanguage foreignlanguage fontfamily linespread
    ccsdesc journal newcounter""".split(),  # noqa: SIM905
    1,
)
_UNREAD_ARGUMENTS |= dict.fromkeys(
    """newcommand renewcommand providecommand DeclareMathOperator newtheorem setlength addtolength setcounter
    addtocounter numberwithin multicolumn multirow resizebox rule fontsize markboth inputminted import""".split(),  # noqa: SIM905
    2,
)
_UNREAD_ARGUMENTS |= dict.fromkeys(("newenvironment", "renewenvironment", "definecolor", "addcontentsline"), 3)
_ENVIRONMENT_ARGUMENTS = {"tabular": 1, "longtable": 1, "minipage": 1, "subfigure": 1, "multicols": 1, "column": 1}
_ENVIRONMENT_ARGUMENTS |= {"tabularx": 2, "wrapfigure": 2, "otherlanguage": 1}
_PLACED = {"figure", "table", "algorithm", "itemize", "enumerate", "description", "frame", "columns"}
_WITHIN_A_WORD = re.compile(r"text[a-z]{2}|emph|underline|mbox|relax|protect|it|bf|em|sc")
_WORDS = {"LaTeX": "LaTeX", "TeX": "TeX", "par": "\n\n", "item": "\n", "\\": "\n", "-": "", "/": "", "@": ""}
_WORDS |= {mark: mark for mark in "&%$#_{}"}

_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\n]{0,2000}\}|\\verb\*?([^\w\s]).{0,200}?\2|\\.)|%.*\n?[ \t]*(\n?)")
_TOKEN = re.compile(
    r"""
      (?P<letter> \\(?:[`'^"~=.]|[cuvHkrdb](?![a-zA-Z]))[ ]?(?:\{\\?[a-zA-Z]\}|\\[ij]\b[ ]?|[a-zA-Z])
                | \\(?:ss|ae|AE|oe|OE|aa|AA|[oOlLij])(?![a-zA-Z])[ ]? )
    | \\(?P<edge>begin|end)[ ]?\{(?P<environment>[\w@]{1,40})\*?\}
    | (?P<formula> \$\$ | \$ | \\\[ | \\\( )
    | \\(?P<command>[a-zA-Z@]+|.)\*?
    | [{}~&] | `` | ''
    """,
    re.VERBOSE | re.DOTALL,
)
_FORMULA_ENDS = {"$$": "$$", "$": "$", "\\[": "\\]", "\\(": "\\)"}
_FORMULA_EDGE = re.compile(r"\\.|\$\$?|\n[ \t]*\n", re.DOTALL)
_OPTIONS = r"(?:\s{0,40}\[[^\[\]]{0,500}\])*+"
_OPTION = re.compile(_OPTIONS)
_ARGUMENT = re.compile(rf"{_OPTIONS}\s{{0,40}}(?:(\{{)|\\[a-zA-Z@]+)")
_DEFINITION = re.compile(r"\\[a-zA-Z@]+[^{\n]{0,40}(?=\{)")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_CONDITION = re.compile(r"\\(?:(fi|else)|if(?!f\b|thenelse)[a-zA-Z@]*)\b")
_MARKS = {"~": " ", "&": " ", "``": '"', "''": '"'}


def read_latex(source: str) -> Content:
    source = _COMMENT.sub(lambda found: found[1] or 2 * (found[3] or ""), source)
    preamble, begins, body = source.partition("\\begin{document}")
    if not begins:  # a chapter that another file includes
        preamble = ""
        body = source
    title = " ".join(_argument_of("title", source).split())
    above = [_argument_of(name, preamble) for name in ("title", "subtitle", "abstract", "keywords")]
    return Content(title, tidy("\n\n".join([*above, prose(body.partition("\\end{document}")[0])])))


def prose(source: str) -> str:
    """Of LaTeX with no comments. One pass: whatever is searched for its end is then skipped."""
    pieces = []
    unended: set[str] = set()
    place = 0
    while token := _TOKEN.search(source, place):
        pieces.append(source[place : token.start()])
        place = token.end()
        if token["letter"]:
            pieces.append(_letter(token[0]))
        elif token["formula"]:
            place = _after_formula(source, place, token[0], unended)
            pieces.append(" ")
        elif token["edge"]:
            if token["edge"] == "begin":
                place = _after_opening(source, place, token["environment"], unended)
            pieces.append("\n")
        elif name := token["command"]:
            place = _after_command(source, place, name)
            pieces.append(_WORDS.get(name, "" if _WITHIN_A_WORD.fullmatch(name) else " "))
        else:
            is_between_arguments = (
                token[0] == "}" and source.startswith("{", place) and source[place + 1 : place + 2] != "\\"
            )
            pieces.append(" " if is_between_arguments else _MARKS.get(token[0], ""))
    return "".join(pieces) + source[place:]


@cache
def _letter(command: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    return unicodedata.normalize("NFC", LatexNodes2Text().latex_to_text(command).strip())


def _argument_of(command: str, source: str) -> str:
    found = re.search(rf"\\{command}\b{_OPTIONS}\s*\{{", source)
    return prose(source[found.end() : _after_group(source, found.end())]) if found else ""


def _after_group(source: str, place: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(source, place):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.end()
    return len(source)


def _after_arguments(source: str, place: int, count: int) -> int:
    for _ in range(count):
        if argument := _ARGUMENT.match(source, place):
            place = _after_group(source, argument.end()) if argument[1] else argument.end()
    return place


def _after_options(source: str, place: int) -> int:
    options = _OPTION.match(source, place)
    return options.end() if options else place


def _after_command(source: str, place: int, name: str) -> int:
    if name == "iffalse":
        return _after_condition(source, place)
    if name in ("def", "gdef", "edef") and (definition := _DEFINITION.match(source, place)):
        return _after_arguments(source, definition.end(), 1)
    if name in ("\\", "printbibliography", "hyperref"):
        return _after_options(source, place)
    return _after_arguments(source, place, 1 if "cite" in name.lower() else _UNREAD_ARGUMENTS.get(name, 0))


def _after_condition(source: str, place: int) -> int:
    depth = 1
    for word in _CONDITION.finditer(source, place):
        depth += {"fi": -1, "else": 0}.get(word[1], 1)
        if not depth or (depth == 1 and word[1] == "else"):
            return word.end()
    return len(source)


def _after_opening(source: str, place: int, name: str, unended: set[str]) -> int:
    if name in _UNREAD_ENVIRONMENTS and name not in unended:
        if end := re.compile(rf"\\end ?\{{{name}\*?\}}").search(source, place):
            return end.end()
        unended.add(name)
    if name in _PLACED:
        return _after_options(source, place)
    return _after_arguments(source, place, _ENVIRONMENT_ARGUMENTS.get(name, 0))


def _after_formula(source: str, place: int, opening: str, unended: set[str]) -> int:
    """A formula ends within its paragraph. An opening with no end, as in a price, costs no text."""
    if opening not in unended:
        for edge in _FORMULA_EDGE.finditer(source, place):
            if edge[0].startswith(_FORMULA_ENDS[opening]):
                return edge.start() + len(opening)
            if edge[0].isspace() or edge[0] == opening:
                return place
        unended.add(opening)
    return place
