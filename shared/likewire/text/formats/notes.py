"""What note tools and site generators add to Markdown, and do not show."""

import re

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_KEY = r"""(?:[\w$@][\w.$@/()? -]{0,60}|"[^"\n]{1,60}"|'[^'\n]{1,60}') *(?::(?!\S)|=)|\w+:|\[+[\w.]+\]+$|\{"""
_FIRST_KEY = re.compile(rf"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*(?:{_KEY})", re.MULTILINE)
_DATA_LINE = re.compile(rf"{_KEY}|[\s#\]}}-]|$")
_PAGE_PROPERTIES = re.compile(r"\s*+(?:- )?(?:[ \t]*[\w.-]+::(?: .*)?(?:\n|\Z))++")  # Logseq's front matter

_CODE = r"""
    (?P<code>
        ^[ \t>*+\-\d.)]* (?P<fence> `{3,}(?=[^`\n]*\n) | ~{3,} ) .*? (?: \n[ \t>]*(?P=fence)[`~]*[ \t]*$ | \Z )
      | \\` | ``[^\n]+?`` | `[^`\n]+`
    )
"""
_FLAGS = re.DOTALL | re.MULTILINE | re.VERBOSE
# Obsidian hides what stands between %% and %%, except in code. The page's markup.js has the same rule.
_CODE_OR_COMMENT = re.compile(
    _CODE
    + r"""
    | %%.*?%%
    | ^%%.*  # never closed: one that begins a line hides the rest of the note,
    | (?<!\d)%%.*?(?=\n[ \t]*\n|\Z)  # and any other the rest of its paragraph
    """,
    _FLAGS,
)
_CODE_OR_MARKUP = re.compile(
    _CODE
    + r"""
    | \[(?P<alias>[^\[\]\n]*)\]\(\[\[[^\[\]\n]*\]\]\)                        # Logseq's [alias]([[target]])
    | (?P<embedded>!)?\[\[(?P<link>[^\[\]\n]+)\]\](?!\(\S)
    | ^[ \t]*+(?:-[ ])?(?:id|collapsed|heading|background-color|ls-type|(?:logseq\.|card-|query-|hl-)[\w.-]+)::[ ][^\n]*
    | ^[ \t]*+:(?:LOGBOOK|PROPERTIES):\n(?:[ \t]*+(?:CLOCK|\*|:(?!END:|LOGBOOK:|PROPERTIES:))[^\n]*\n)*+[ \t]*:END:
    | ^[ \t]*+(?:SCHEDULED|DEADLINE):[ ]<[^\n]*
    | \(\([0-9a-f-]{36}\)\) | \{\{(?:embed|query|renderer|video)[ ][^{}\n]*\}\}
    | (?<=[ ])\^[A-Za-z0-9_-]{4,}[ ]?$                                     # a block's id
    | (?<=>[ ])\[![\w-]+\][+-]?                                            # a callout's kind
    | \$\$(?:[^$\n]|\n(?!\n))*+\$\$ | \$(?=[^\s$])(?=[^$\n]*\\[a-zA-Z])[^$\n]++(?<!\s)\$(?!\d)  # formulas
    """,
    _FLAGS,
)
_PLUGIN_BLOCK = re.compile(r"[^`~]*[`~]{3,}(?:dataview(?:js)?|tasks|query|base|compressed-json|button|math)\s")
_DRAWING = re.compile(
    r"""
      ^==⚠[^\n]*
    | ^\#{1,2}[ ](?:Excalidraw[ ]Data|Text[ ]Elements)[ ]*$
    | ^(?:%%\n)?\#{1,2}[ ](?:Element[ ]Links|Embedded[ ][Ff]iles|Drawing)[ ]*$.*
    | ^%%\n(?=\#+[ ]*\n|\#{1,2}[ ](?:Excalidraw[ ]Data|Text[ ]Elements))  # the labels are shown, in the drawing
    """,
    _FLAGS,
)


def split_front_matter(source: str, *, strict: bool = False) -> tuple[str, str]:
    """The front matter and the rest. Unless `strict`, a key on its first line makes it front matter, however broken."""
    if (front := _FRONT_MATTER.match(source)) and _FIRST_KEY.match(front[2]):
        lines = front[2].split("\n")
        if all(map(_DATA_LINE.match, lines)) or (not strict and re.match(r"\w+ *[:=]", lines[0])):
            return front[2], source[front.end() :]
    if properties := _PAGE_PROPERTIES.match(source):
        return properties[0], source[properties.end() :]
    return "", source


def stated(front_matter: str, key: str) -> str:
    found = re.search(rf"^(?:- )?{key} *(?:::|[:=])(?: *[>|][+-]?$)?(.*(?:\n[ \t]+\w.*)*)", front_matter, re.M | re.I)
    return " ".join(without_comments(found[1]).split()).strip("\"'") if found else ""


def without_comments(source: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda found: found["code"] or "", source) if "%%" in source else source


def as_shown(source: str, front_matter: str) -> str:
    if "excalidraw-plugin" in front_matter:
        source = _DRAWING.sub("", source)
    return _CODE_OR_MARKUP.sub(_shown, without_comments(source))


def _shown(found: re.Match[str]) -> str:
    if found["code"]:
        return "" if _PLUGIN_BLOCK.match(found[0]) else found[0]
    if not found["link"] or found["embedded"]:
        return found["alias"] or ""
    target, _, alias = found["link"].partition("|")
    return alias or target.partition("#^")[0].replace("#", " ")
