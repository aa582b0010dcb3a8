"""The promises of docs/reference/http.md, as a model that knows only what clients sent and got, and when.

It has no logs, shards or positions. The library says whether a profile matches a code.
"""

import math
from base64 import b64decode
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import likewire
from simulation import materials


class Broken(AssertionError):
    """A promise, by its name."""

    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(holds, promise, detail):
    if not holds:
        raise Broken(promise, detail)


@dataclass
class Request:
    """It took effect between its first try and the answer to its last."""

    sent: float
    answered: float = math.inf


class Edition(NamedTuple):
    """One content of a document. Its title is its own, and its number rises with each that its publisher sends."""

    publisher: str
    document: str
    title: str
    number: int
    text: str
    model: str | None  # None if it was sent as text
    request: Request


class Change(NamedTuple):
    profile: tuple  # the arguments of `materials.profile`
    backfills: bool
    request: Request


@dataclass
class Space:
    name: str
    token: str
    models: list = field(default_factory=list)  # those that have been pushed
    editions: dict = field(default_factory=dict)  # by title
    live: dict = field(default_factory=dict)  # the titles of those in the feeds, by publisher and document
    streams: dict = field(default_factory=dict)  # by id


@dataclass
class Subscription:
    space: Space
    changes: list
    id: str | None = None
    is_deleted: bool = False
    pushes: bool = False

    def judges(self, edition):
        """The changes that may have been in force when the edition arrived. None stands for no subscription yet."""
        published = edition.request
        changes = [None, *self.changes]
        return [
            change
            for number, change in enumerate(changes)
            if (change is None or change.request.sent < published.answered)
            and all(later.request.answered > published.sent for later in changes[number + 1 :])
        ]

    def backfills_after(self, edition):
        return [each for each in self.changes if each.backfills and each.request.answered > edition.request.sent]

    def final_judges(self, edition):
        """A backfill takes the place of all the changes before it."""
        backfills = self.backfills_after(edition)
        if not backfills:
            return self.judges(edition)
        last = backfills[-1]
        return [last, *(each for each in self.judges(edition) if each and each.request.sent > last.request.sent)]

    def passing_judges(self, edition):
        """For a reader who was there all along, and may have passed the edition before any backfill."""
        return self.judges(edition) + self.backfills_after(edition)


class Coded(NamedTuple):
    model: str
    stream: str | None
    code: bytes


@cache
def _score(profile, model, stream, code):
    """None if it does not match."""
    bound = likewire.Profile.from_dict(materials.profile(*profile), materials.models()[model], stream)
    return float(bound.scores([code])[0]) if bound.matches([code])[0] else None


def _coded(notification):
    return Coded(notification["model"], notification.get("stream"), b64decode(notification["code"]))


def _content(notification):
    """The last of a page has the page's cursor, so cursors are judged by resuming from them."""
    return notification | {"cursor": None}


def _titles(notifications):
    return [each["title"] for each in notifications]


class Promises:
    def __init__(self, space, archived):
        """`archived` is what the server gives as the space's live codes, by title."""
        self._space = space
        self._archived = archived
        live = sorted(space.live.values())
        require(sorted(archived) == live, "live documents", f"{sorted(archived)} are archived, and {live} were sent")
        for title, coded in archived.items():
            self._check_code(space.editions[title], coded)

    def _scores(self, judges, coded):
        stream = self._space.streams.get(coded.stream)
        return [change and _score(change.profile, coded.model, stream, coded.code) for change in judges]

    def _check_code(self, edition, coded):
        is_right = coded.code == materials.code(edition.model or coded.model, edition.text)
        require(is_right, "right code", f"{edition.title} has another's code")

    def _check_each(self, notifications, judges_of):
        last_number = defaultdict(lambda: -1)
        revisions = defaultdict(lambda: -1)
        seen = set()
        for each in notifications:
            title = each["title"]
            require(title in self._space.editions, "own space", f"{title} is of another space")
            require(title not in seen, "nothing repeated", f"{title} came twice")
            seen.add(title)
            edition = self._space.editions[title]
            require(edition.number > last_number[edition.publisher], "publisher's order", f"{title} came late")
            last_number[edition.publisher] = edition.number
            require(each["revision"] > revisions[each["id"]], "rising revisions", f"that of {title} did not rise")
            revisions[each["id"]] = each["revision"]
            coded = _coded(each)
            self._check_code(edition, coded)
            require(coded == self._archived.get(title, coded), "one stream", f"{title} is archived under another")
            scores = self._scores(judges_of(edition), coded)
            is_right = any(score is not None and abs(score - each["score"]) < 1e-3 for score in scores)
            require(is_right, "right profile", f"{title} scored {each['score']}, and its profiles give {scores}")

    def _check_whole(self, notifications, judges_of):
        titles = set(_titles(notifications))
        for title, coded in self._archived.items():
            is_owed = None not in self._scores(judges_of(self._space.editions[title]), coded)
            require(title in titles or not is_owed, "nothing lost", f"{title} never came")

    def check_feed(self, subscription, feed):
        """One that was read from its start after everything else."""
        dead = set(_titles(feed)).difference(self._archived)
        require(not dead, "only live documents", f"{sorted(dead)} were withdrawn or revised")
        self._check_each(feed, subscription.final_judges)
        self._check_whole(feed, subscription.final_judges)

    def check_reader(self, subscription, notifications, feed):
        """What one reader got over the whole run. There is no `feed` if the subscription was deleted."""
        self._check_each(notifications, subscription.passing_judges)
        if feed is None:
            return
        self._check_whole(notifications, subscription.passing_judges)

        def settled(some):
            editions = self._space.editions
            return {
                each["title"]: _content(each)
                for each in some
                if each["title"] in self._archived
                and not any(map(subscription.changes.index, subscription.backfills_after(editions[each["title"]])))
            }

        got = settled(notifications)
        kept = settled(feed)
        require(kept.keys() <= got.keys(), "nothing lost", f"{sorted(kept.keys() - got.keys())} are only in the feed")
        differing = [title for title in got if got[title] != kept.get(title)]
        require(not differing, "same matches", f"{differing} were delivered otherwise than the feed has them")

    def check_pushes(self, subscription, events, feed):
        """At least once, and under the same id each time."""
        firsts = {}
        for event in events:
            first = firsts.setdefault(event["data"]["title"], event)
            require(event["id"] == first["id"], "stable ids", f"{event['data']['title']} was pushed under two")
        notifications = [event["data"] for event in firsts.values()]
        # Two owners may each push in order, and read the feed on either side of a revision or a backfill.
        notifications.sort(key=lambda each: self._space.editions[each["title"]].number)
        self.check_reader(subscription, notifications, feed)


def check_same(feed, other, promise):
    is_same = list(map(_content, feed)) == list(map(_content, other))
    require(is_same, promise, f"{_titles(feed)} and {_titles(other)} differ, if only in their reasons")
