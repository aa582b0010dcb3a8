import json
from itertools import islice, pairwise

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.client.events import EventParser, FeedGap, Gap, RawEvent
from likewire.client.transport import Refused

LINES = st.text(st.characters(codec="utf-8", exclude_characters="\r\n"))


@given(st.lists(st.tuples(LINES, LINES)), st.sampled_from(["\n", "\r\n"]), st.data())
def test_events_are_the_same_wherever_chunks_are_cut(events, newline, data):
    stream = "".join(f": comment\nid: {id_}\ndata: {text}\n\n" for id_, text in events).replace("\n", newline).encode()
    cuts = [0, *sorted(data.draw(st.lists(st.integers(0, len(stream))))), len(stream)]
    parser = EventParser()
    parsed = [event for start, end in pairwise(cuts) for event in parser.feed(stream[start:end])]
    assert parsed == [RawEvent("message", *event) for event in events]


@given(st.binary())
def test_an_event_without_its_blank_line_is_never_returned(noise):
    assert EventParser().feed(b"data: " + noise.replace(b"\n", b"") + b"\n") == []


def notification(number):
    fields = dict.fromkeys(["publisher", "published_at", "model", "code", "interest"], "x")
    fields |= {"id": f"n{number}", "revision": 1, "cursor": f"c{number}", "document": f"d{number}", "title": "a\u2028b"}
    fields |= {"topics": [], "keywords": [], "added": [], "score": 1, "level": 1, "from_a_newer_server": True}
    return f"id: c{number}\ndata: {json.dumps(fields, ensure_ascii=False)}\n\n".encode()


def streaming(*connections):
    """A client whose connections each bring these bytes and then break, and the cursor that each was opened with."""
    connections = list(connections)
    cursors = []

    async def broken(data):
        yield data
        raise httpx.ReadError("cut")

    def answer(request):
        cursors.append(request.headers.get("last-event-id"))
        data = connections.pop(0)
        return httpx.Response(data) if isinstance(data, int) else httpx.Response(200, content=broken(data))

    return likewire.Client("http://127.0.0.1", "token", transport=httpx.MockTransport(answer)), cursors


def test_a_broken_stream_resumes_after_the_last_whole_event():
    client, cursors = streaming(
        notification(1) + notification(2)[:-1], 503, notification(2) + b"id: h\n\n", notification(3)
    )
    with client:
        assert [found.document for found in islice(client.notifications("s"), 3)] == ["d1", "d2", "d3"]
    assert cursors == [None, "c1", "c1", "h"]


def test_a_gap_is_never_passed_in_silence():
    with_gap = b"event: gap\ndata: {}\n\n" + notification(9)
    gaps = []
    with streaming(with_gap, with_gap)[0] as client:
        with pytest.raises(FeedGap):
            next(client.notifications("s"))
        assert next(client.notifications("s", on_gap=gaps.append)).document == "d9"
    assert gaps == [Gap()]


def test_a_stream_that_is_refused_on_reconnecting_ends_with_the_reason():
    with streaming(notification(1), 401)[0] as client, pytest.raises(Refused, match="401"):
        list(client.events("s"))
