"""A stage works on many records at once. Each gets the output that it would have got alone."""

import pytest

from likewire.messages.batch import Item
from likewire.messages.records import Staged, Submission
from likewire_services.app import wiring
from likewire_services.runtime.settings import Settings
from likewire_services.storage.log import Entry
from support import general, toy


def entry(origin, model, codes):
    items = [Item(f"{origin}-{number}", code) for number, code in enumerate(codes)]
    kind, name = ("codes", model.id) if all(codes) else ("withdrawals", None)
    submission = Submission.of(items, name, kind=kind, space="default", publisher="p")
    return Entry(0, origin, 0, None, Staged(origin=origin, at=0, submission=submission).to_bytes())


@pytest.mark.parametrize("trained", [True, False])
async def test_records_are_extended_together_as_alone_and_a_bad_one_spoils_no_other(tmp_path, trained):
    model = toy.model() if trained else general.model()
    codes = model.encode_many(list(general.texts(130).values()))
    model.save(tmp_path / "model")
    settings = Settings(data=tmp_path, port=0, model=tmp_path / "model", operator_token="t" * 32)
    parts = {0: codes[:1], 3: codes[1:120], 4: codes[120:]}
    withdrawal = entry(1, model, [None])
    filler = Entry(0, 2, 0, None, b"")
    good = [entry(0, model, parts[0]), withdrawal, filler, entry(3, model, parts[3]), entry(4, model, parts[4])]
    async with wiring.embedded(settings) as process, process.running():
        await process.ready()
        state = process.public.state
        extend = state.document_extension._process
        together = await extend(good)
        with_bad = await extend([*good, entry(5, model, [codes[0], b"\xff" * 21])])
        for outputs in (together, with_bad):
            assert outputs[1:3] == [withdrawal.value, b""]
            for origin, own in parts.items():
                staged = Staged.from_bytes(outputs[origin])
                streams = state.keyword_repository.streams
                stream = model.stream() if trained else await streams.get("default", model.id, staged.stream)
                assert (staged.origin, staged.resolved) == (origin, stream.resolve(own).pack())
        assert with_bad[5] == Staged(origin=5, at=0).to_bytes()
        [letter] = state.gateway.dead_letters.within()
        assert "code 1 is malformed" in letter.reason
