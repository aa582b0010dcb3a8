"""Every limit on input, in one table. docs/reference/limits.md is made from it."""

from typing import NamedTuple

from likewire.errors import InputError

KIB = 1 << 10
MIB = 1 << 20


class Limit(NamedTuple):
    most: int
    unit: str
    subject: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise InputError(self.refusal(), code="limit_exceeded")

    def refusal(self) -> str:
        return f"over the limit of {self.most:,} {self.unit} for {self.subject}"


def clip(text: str, most_bytes: int) -> str:
    """As much of a text as so many bytes of UTF-8 hold."""
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


FILE_BYTES = Limit(100 * MIB, "bytes", "a document's file, packed or unpacked")
TEXT_CHARACTERS = Limit(20_000_000, "characters", "a document's text")
HTML_DEPTH = Limit(5000, "levels", "the nesting of HTML")
HTML_TAGS = Limit(2_000_000, "tags", "a page of HTML")
BIBTEX_ENTRIES = Limit(200_000, "entries", "a BibTeX file")
CORPUS_BYTES = Limit(1024 * MIB, "bytes", "one table of a corpus, unpacked")
COUNTS_BYTES = Limit(256 * MIB, "bytes", "a file of counts")
COLLECTION_BYTES = Limit(512 * MIB, "bytes", "a file of codes")
COLLECTION_CODES = Limit(10_000_000, "codes", "a file of codes")
WEBFEEDS = Limit(2000, "web feeds", "a space, or an OPML file")
OPML_BYTES = Limit(2 * MIB, "bytes", "an OPML file")
WEBFEED_URL_BYTES = Limit(4096, "bytes", "a web feed's address")
WEBFEED_BYTES = Limit(32 * MIB, "bytes", "a web feed, packed or unpacked")
WEBFEED_ENTRIES = Limit(10_000, "entries", "a web feed")
WEBFEED_FETCH_SECONDS = Limit(60, "seconds", "downloading a web feed")
WEBFEED_PARSE_SECONDS = Limit(20, "seconds", "the processor time of parsing a web feed")
WEBFEED_PARSE_BYTES = Limit(768 * MIB, "bytes", "the memory of parsing a web feed, on Linux")
CODE_BYTES = Limit(20, "bytes", "a code")
TOPICS = Limit(4096, "topics", "a model")
COMPARED_TOPICS = Limit(150, "topics", "a table of separability, which takes every pair")
MODEL_BYTES = Limit(128 * MIB, "bytes", "a model file")
EXAMPLES = Limit(10_000, "examples", "a profile")
INTERESTS = Limit(64, "interests", "a profile")
CHOSEN_KEYWORDS = Limit(1000, "keywords", "those added to or disabled in a profile")
RULES = Limit(100, "entries", "a profile's `require`, `forbid` or `languages`")
MARKS = Limit(2000, "marks", "a profile")
STREAM_CODES = Limit(2000, "codes", "the sample that a stream is made from")
PROFILE_BYTES = Limit(900 * KIB, "bytes", "a stored profile")

HEADER_BYTES = Limit(32 * KIB, "bytes", "a request's first line and headers")
BODY_BYTES = Limit(4 * MIB, "bytes", "a request body")
BATCH_ITEMS = Limit(1000, "items", "a batch")
PAGE_ITEMS = Limit(1000, "notifications", "a page of a feed")
SENT_EXAMPLES = Limit(200, "examples", "a profile that the server builds")
NAME_CHARACTERS = Limit(64, "characters", "the name of a principal, a space or a subscription")
ID_BYTES = Limit(256, "bytes", "a document's id")
SOURCE_BYTES = Limit(128, "bytes", "a document's source")
TITLE_BYTES = Limit(512, "bytes", "a document's title")
URL_BYTES = Limit(2048, "bytes", "a document's url")
PREVIEW_BYTES = Limit(1024, "bytes", "a document's preview")
PIECE_BYTES = Limit(512 * KIB, "bytes", "a piece of a relayed file")
TRANSFERS = Limit(16, "requests", "the pieces that one principal awaits from one replica")
UPLINK_BYTES = Limit(256 * KIB, "bytes", "an uplink message of a LoRaWAN network server")
DIGEST_SECONDS = Limit(7 * 86_400, "seconds", "the wait of a digest")
WEBHOOK_HEADER_BYTES = Limit(8 * KIB, "bytes", "a webhook's own headers")
MAIL_RECIPIENTS = Limit(10, "recipients", "a subscription's mail")
ATOM_ENTRIES = Limit(500, "entries", "an Atom feed, which holds the newest")
MQTT_TOPIC_CHARACTERS = Limit(128, "characters", "the end of a subscription's MQTT topic")
SOCKET_BYTES = Limit(16 * KIB, "bytes", "a message sent up a WebSocket")
