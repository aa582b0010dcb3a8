import itertools
from contextlib import closing

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from likewire.messages.batch import Item
from likewire.messages.cursor import STRIDE
from likewire.messages.records import Staged, Submission
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.index import Index
from likewire_services.storage.clock import Cutoff
from likewire_services.storage.waiting import now_ms
from support import promises

DAY = 86_400_000


def opened(folder, partitions=1):
    return Archive(folder, b"identity", partitions, retention_seconds=30 * DAY / 1000)


def expire(archive, now):
    archive.expire(Cutoff(now - 30 * DAY, now))


def staged(origin, items, *, at=0, publisher="p", space="s", **others):
    model, kind = ("m", "codes") if items[0].code else (None, "withdrawals")
    submission = Submission.of(items, model, kind=kind, space=space, publisher=publisher, **others)
    return Staged(origin=origin, at=at, submission=submission, resolved=b"")


def add(archive, *records):
    archive.add([(0, record) for record in records], [archive.offsets[0] + len(records)])


def live(archive, after=None, space="s"):
    batches = archive.scan(after or (0,) * len(archive.positions), archive.positions, space, 10**6).batches
    return [(each.submission.publisher, each.submission.items()[item]) for each in batches for item in each.items]


def codes(archive, **options):
    return [(item.id, item.code) for _, item in live(archive, **options)]


@given(promises.steps, st.data())
def test_the_archive_keeps_the_promises_through_replays_and_restarts(tmp_path_factory, steps, data):
    folder = tmp_path_factory.mktemp("archive")
    promised = promises.Promised()
    logs = ([], [])
    archive = opened(folder, 2)
    for step in steps:
        partition = "pq".index(step.publisher)
        before = archive.positions
        item = Item(step.id, None if step.content is None else bytes([step.content]), step.source, step.version)
        log = logs[partition]
        log.append((partition, staged(len(log), [item], publisher=step.publisher)))
        archive.add(log[-data.draw(st.integers(1, 3)) :], [len(each) for each in logs])
        assert len(live(archive, before)) == promised.apply(step)
        if data.draw(st.integers(0, 15)) == 15:
            archive.close()
            archive = opened(folder, 2)
    found = [((publisher, item.source, item.id), item.code[0]) for publisher, item in live(archive)]
    assert sorted(found, key=str) == sorted(promised.feed().items(), key=str)
    archive.close()


def test_versions_give_one_result_in_every_order(tmp_path):
    changes = [Item("a", b"1", version=1), Item("a", version=2), Item("a", b"2", version=2), Item("a", b"3", version=3)]
    for count, expected in [(3, []), (4, [("a", b"3")])]:
        for number, order in enumerate(itertools.permutations(changes[:count])):
            with closing(opened(tmp_path / f"{count}-{number}")) as archive:
                add(archive, *(staged(origin, [item]) for origin, item in enumerate(order)))
                assert codes(archive) == expected


def test_a_batch_that_names_a_document_twice_can_be_resent(tmp_path):
    archive = opened(tmp_path)
    batch = [Item("a", b"1"), Item("b", b"1", version=2), Item("a", b"2"), Item("b", b"0", version=1)]
    add(archive, staged(0, batch), staged(1, batch))
    assert codes(archive) == [("b", b"1"), ("a", b"2")]
    assert codes(archive, after=(STRIDE,)) == []


def test_a_replayed_dead_letter_undoes_nothing_later(tmp_path):
    archive = opened(tmp_path)
    set_aside = [Item(id_, b"late") for id_ in ("revised", "withdrawn", "resent", "alone")]
    add(archive, staged(0, [Item("resent", b"1")]), Staged(origin=1, at=0))
    add(archive, staged(2, [Item("revised", b"2"), Item("resent", b"1")]), staged(3, [Item("withdrawn")]))
    add(archive, staged(4, set_aside, rank=1))
    assert codes(archive) == [("resent", b"1"), ("revised", b"2"), ("alone", b"late")]


def test_expired_documents_leave_the_disk_and_raise_only_their_spaces_floor(tmp_path):
    archive = opened(tmp_path)
    add(archive, staged(0, [Item("a", b"1", title="needle")]), staged(1, [Item("b", b"1")], at=20 * DAY, space="t"))
    expire(archive, 31 * DAY)
    assert (codes(archive), len(codes(archive, space="t"))) == ([], 1)
    assert not any(b"needle" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    archive.close()
    archive = opened(tmp_path)
    assert (archive.floor("s"), archive.floor("t")) == ((1,), (0,))


def test_a_resend_past_the_retention_is_new_whether_or_not_expiry_has_run(tmp_path):
    archive = opened(tmp_path)
    add(archive, staged(0, [Item("a", b"1")]), staged(1, [Item("a", b"1")], at=31 * DAY))
    assert codes(archive) == codes(archive, after=(STRIDE,)) == [("a", b"1")]


def test_origins_that_the_log_has_dropped_are_a_gap_for_every_space(tmp_path):
    archive = opened(tmp_path)
    add(archive, staged(7, [Item("a", b"1")]))
    assert archive.floor("any") == (7 * STRIDE,)


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.integers(0, 40), max_size=6, unique=True) | st.sampled_from(["reopen", "forget"]), max_size=30)
)
def test_the_index_is_a_dict(tmp_path_factory, actions):
    folder = tmp_path_factory.mktemp("index")
    history = []
    oldest = 0
    index = Index(folder, 1, 1, gathered=4)
    wanted = np.arange(41, dtype=np.uint64) << np.uint64(58)

    def enter(number):
        hashes = wanted[history[number - 1]]
        index.add(hashes, np.arange(len(hashes), dtype=np.uint64) + np.uint64(10 * number))
        index.flush(10 * (number + 1))

    for action in actions:
        if action == "reopen":
            index = Index(folder, max(10, oldest), 10 * (len(history) + 1), gathered=4)
            for number in range(max(1, index.covered // 10, oldest // 10), len(history) + 1):
                enter(number)
        elif action == "forget":
            index.forget(oldest := max(oldest, 10 * (len(history) // 2)))
        else:
            history.append(action)
            enter(len(history))
        slots = {key: 10 * number + item for number, keys in enumerate(history, 1) for item, key in enumerate(keys)}
        found = {key: slot for key, slot in enumerate(index.find(wanted).tolist()) if slot >= max(1, oldest)}
        assert found == {key: slot for key, slot in slots.items() if slot >= oldest}


def test_a_reader_who_had_a_batchs_last_live_document_has_missed_nothing_of_it(tmp_path):
    archive = opened(tmp_path)
    add(archive, staged(0, [Item(id_, b"1") for id_ in "abc"]), staged(1, [Item("c")]))
    expire(archive, 31 * DAY)
    assert archive.floor("s") == (2,)


def test_traffic_counts_a_spaces_last_hour_by_the_minute_across_a_restart(tmp_path):
    archive = opened(tmp_path)
    now = now_ms()
    pair = [Item("a", b"1"), Item("b", b"1")]
    add(archive, staged(0, [Item("old", b"1")], at=now - 3_600_000), staged(1, pair, at=now - 120_000))
    add(archive, staged(2, pair, at=now, space="t"), staged(3, [Item("a")], at=now), staged(4, pair[:1], at=now))
    for _ in range(2):
        expire(archive, now)
        assert archive.traffic.last_hour("s", now).documents == [0] * 57 + [2, 0, 1]
        archive.close()
        archive = opened(tmp_path)
