from likewire.client.publishing import Publication
from likewire.client.sent import SentCodes
from support import toy

ONE, OTHER = (Publication("one", text) for text in toy.texts("science/space", 2))


def planned(sent, documents, deny=()):
    requests = sent.requests(sent.plan(documents, toy.model(), deny))
    return [(retry, [entry.item.code for entry in batch]) for _, retry, batch in requests]


def test_a_word_that_is_denied_later_is_not_sent_in_a_remembered_code():
    sent = SentCodes()
    word = toy.model().explain(toy.model().encode(ONE.text)).keywords[0]
    planned(sent, [ONE])
    assert planned(sent, [ONE], [word]) == [(False, [toy.model().encode(ONE.text, [word])])]


def test_two_revisions_in_one_call_keep_their_order():
    sent = SentCodes()
    planned(sent, [ONE])
    assert planned(sent, [OTHER, ONE]) == [(False, toy.model().encode_many([OTHER.text, ONE.text]))]


def test_the_documents_sent_longest_ago_are_forgotten_first():
    sent = SentCodes(most=2)
    a, b, c = (Publication(name, ONE.text) for name in "abc")
    retries = [planned(sent, [document])[0][0] for document in (a, b, a, c, a, b)]
    assert retries == [False, False, True, False, True, False]


def test_an_unchanged_revision_goes_before_the_one_that_replaces_it():
    sent = SentCodes()
    planned(sent, [ONE])
    codes = toy.model().encode_many([ONE.text, OTHER.text])
    assert planned(sent, [ONE, OTHER]) == [(True, codes[:1]), (False, codes[1:])]
