"""Small files of each kind, made from their parts."""

import io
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
