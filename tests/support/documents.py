"""Small files of each kind, made from their parts."""

import io
import string
import zipfile

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def paragraph(*runs):
    return "<w:p>" + "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs) + "</w:p>"


def docx(body, **side_parts):
    parts = {"document": body, **side_parts}
    opening = f'<w:root xmlns:w="{WORD}" xmlns:mc="{COMPATIBILITY}">'
    return zipped({f"word/{name}.xml": f"{opening}{content}</w:root>" for name, content in parts.items()})


def odt(body, manifest=""):
    opening = '<root xmlns:text="urn:text" xmlns:table="urn:table" xmlns:draw="urn:draw" xmlns:manifest="urn:manifest">'
    return zipped({"content.xml": f"{opening}{body}</root>", "META-INF/manifest.xml": f"{opening}{manifest}</root>"})


def epub(chapters, encrypted=None):
    """The chapters are stored in reverse, so that only the spine gives their order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="text/ch%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    parts = {f"book/text/ch {n}.xhtml": chapters[n] for n in reversed(numbers)}
    parts["META-INF/container.xml"] = '<container><rootfile full-path="book/index.opf"/></container>'
    parts["book/index.opf"] = f'<package xmlns="urn:opf"><title>A Book</title>{items}{spine}</package>'
    if encrypted:
        parts["META-INF/encryption.xml"] = f'<encryption><CipherReference URI="{encrypted}"/></encryption>'
    return zipped(parts)


def pdf(*lines, picture=False):
    """One page. It has no table of offsets, which readers rebuild."""
    drawing = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q " * picture
    drawing += "BT /F1 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def mail(body, kind="text/plain", subject="Tides"):
    return f"From: a@example.org\nSubject: {subject}\nContent-Type: {kind}\n\n{body}\n".encode()


def multipart(kind, *parts):
    """Each part is its headers and its body."""
    body = "".join(f"--cut\n{headers}\n\n{content}\n" for headers, content in parts)
    return mail(f"{body}--cut--", f"multipart/{kind}; boundary=cut")


def mbox(*messages):
    return b"".join(b"From a@example.org Thu Jan  1 10:00:00 2026\n" + message + b"\n" for message in messages)


def _relations(targets):
    links = "".join(f'<Relationship Id="r{number}" Target="{target}"/>' for number, target in enumerate(targets))
    return f"<Relationships>{links}</Relationships>"


def xlsx(*sheets, hidden=()):
    """Each sheet maps cells' names to texts, in order. Texts are shared strings, as Excel writes them."""
    texts = list(dict.fromkeys(text for sheet in sheets for text in sheet.values()))
    places = {text: place for place, text in enumerate(texts)}
    strings = "".join(f"<si><r><t>{text}</t></r><rPh><t>spoken</t></rPh></si>" for text in texts)
    parts = {"xl/sharedStrings.xml": f"<sst>{strings}</sst>"}
    listed = ""
    for number, sheet in enumerate(sheets):
        rows = {}
        for name, text in sheet.items():
            cell = f'<c r="{name}" t="s"><v>{places[text]}</v></c>'
            rows.setdefault(name.lstrip(string.ascii_uppercase), []).append(cell)
        body = "".join(f'<row r="{row}">{"".join(cells)}</row>' for row, cells in rows.items())
        parts[f"xl/worksheets/sheet{number}.xml"] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
        listed += f'<sheet r:id="r{number}" state="{"hidden" if number in hidden else "visible"}"/>'
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="urn:r"><sheets>{listed}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = _relations(f"worksheets/sheet{n}.xml" for n in range(len(sheets)))
    return zipped(parts)


def ods(*rows):
    gap = '<t:table-cell t:number-columns-repeated="1000"/>'
    cells = (gap.join(f"<t:table-cell><t:p>{text}</t:p></t:table-cell>" for text in row) for row in rows)
    body = "".join(f"<t:table-row>{row}</t:table-row>" for row in cells)
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": f'<t:table xmlns:t="urn:t">{body}</t:table>'})


def pptx(*slides, notes=None):
    """The slides are named in reverse, so that only the presentation gives their order. The first has the notes."""
    names = [f"slide{len(slides) - number}.xml" for number in range(len(slides))]
    parts = {
        f"ppt/slides/{name}": f"<sld><p><t>{text}</t></p><p><fld><t>7</t></fld></p></sld>"
        for name, text in zip(names, slides, strict=True)
    }
    listed = "".join(f'<sldId id="9" r:id="r{number}"/>' for number in range(len(slides)))
    parts["ppt/presentation.xml"] = f'<presentation xmlns:r="urn:r">{listed}</presentation>'
    parts["ppt/_rels/presentation.xml.rels"] = _relations(f"/ppt/slides/{name}" for name in names)
    if notes:
        parts[f"ppt/slides/_rels/{names[0]}.rels"] = _relations(["../notesSlides/n.xml", "../slideLayouts/l.xml"])
        parts["ppt/notesSlides/n.xml"] = f"<notes><p><t>{notes}</t></p></notes>"
    return zipped(parts)
