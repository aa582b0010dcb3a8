"""Two records, as reference managers and databases export them."""

TITLES = ["Tides at Québec", "Lunar orbit"]
ABSTRACTS = ["The river rises 5% twice a day.", "A rocket put the probe there."]
LINKS = ["https://example.org/a_1", "https://doi.org/10.1000/b"]

EXPORTS = {
    "zotero.ris": """Provider: A database
Content: text/plain

TY  - JOUR
AU  - Smith, A.
TI  - Tides at <i>Québec</i>
T2  - Gazette
AB  - The river rises 5%
twice a day. © 2026 The Publisher. All rights reserved.
UR  - https://example.org/a_1
UR  - https://example.org/other
N1  - a private note
ER  -

TY  - CHAP
T1  - Lunar orbit
N2  - A rocket put the probe there.
UR  - https://reader:secret@example.org/b
DO  - 10.1000/b
""",
    "endnote.enw": """%0 Journal Article
%A Smith, A.
%T Tides at Québec
%X The river rises 5% twice a day.
%U https://example.org/a_1

%0 Book
%T Lunar orbit
%R 10.1000/b
%X A rocket put the probe there.
""",
    "mendeley.bib": r"""% exported
@string{moon = "Lunar orbit"}
@article{same,
  Title = {{Tides} at {Qu\'{e}bec}},
  abstract = {The river rises 5% twice
     a \emph{day}.},
  file = {:home/private.pdf},
  url = {https://example.org/a\_1},
}
@comment{jabref-meta: databaseType:bibtex;}
@book{other, title = moon, abstract = "A rocket put the probe there.", doi = {10.1000/b}}
""",
    "endnote.xml": """<?xml version="1.0" encoding="UTF-8"?><xml><records>
<record><titles><title><style>Tides at </style><style>Québec</style></title><secondary-title>Gazette</secondary-title>
</titles><abstract>The river rises 5% twice a day.</abstract>
<urls><pdf-urls><url>internal-pdf://a.pdf</url></pdf-urls><related-urls><url>https://example.org/a_1</url>
</related-urls></urls></record>
<record><titles><title>Lunar orbit</title></titles><abstract>A rocket put the probe there.</abstract>
<electronic-resource-num>10.1000/b</electronic-resource-num></record></records></xml>
""",
    "zotero.csv": """"Key","Title","Publication Title","DOI","Url","Abstract Note","Notes","Manual Tags"
"K1","Tides at Québec","Gazette","","https://example.org/a_1","The river rises 5% twice a day.","private","sea; moon"
"K2","Lunar orbit","Gazette","10.1000/b","","A rocket put the probe there.","","moon"
""",
    "scopus.csv": """Authors,Title,Source title,DOI,Link,Abstract,EID
Smith A.,Tides at Québec,Gazette,,https://example.org/a_1,The river rises 5% twice a day. © 2026 Elsewhere Ltd,2-s2.0-1
Jones B.,Lunar orbit,Gazette,10.1000/b,https://example.org/b?token=secret,A rocket put the probe there.,2-s2.0-2
""",
    "csl.json": """[{"id": "a", "title": "Tides at Québec", "abstract": "The river rises 5% twice a day.",
"URL": "https://example.org/a_1", "author": [{"family": "Smith"}]},
{"id": "b", "title": "Lunar orbit", "abstract": "A rocket put the probe there.", "DOI": "10.1000/b"}]
""",
}
# These have no field for an address.
UNLINKED_EXPORTS = {
    "pubmed.nbib": """PMID- 11
TI  - Tides at
      Québec
AB  - The river rises 5%
      twice a day.
FAU - Smith, A

PMID- 12
TI  - Lunar orbit
AB  - A rocket put the probe there.
""",
    "pubmed.xml": """<?xml version="1.0"?><!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//EN" "pubmed.dtd"><PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>11</PMID><Article><ArticleTitle>Tides at <i>Québec</i></ArticleTitle><Abstract>
<AbstractText>The river rises 5%</AbstractText><AbstractText>twice a day.</AbstractText></Abstract></Article>
</MedlineCitation></PubmedArticle><PubmedArticle><MedlineCitation><PMID>12</PMID><Article>
<ArticleTitle>Lunar orbit</ArticleTitle><Abstract><AbstractText>A rocket put the probe there.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>
""",
    "savedrecs.ciw": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Smith, A
TI Tides at
   Québec
AB The river rises 5% twice a day. (C) 2026 Elsewhere Ltd.
ER

PT J
AU Jones, B
TI Lunar orbit
AB A rocket put the probe there.
ER

EF
""",
    "savedrecs.tsv": "PT\tAU\tTI\tID\tAB\tDI\n"
    "J\tSmith, A\tTides at Québec\tWATER; MOON\tThe river rises 5% twice a day.\t\n"
    "J\tJones, B\tLunar orbit\tMOON\tA rocket put the probe there.\t10.1000/b\n",
}
