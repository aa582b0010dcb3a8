import itertools
import re

import httpx
import pytest

from likewire.messages.pages import CodePage
from support import toy
from support.waits import until

pytestmark = pytest.mark.server


def operations(server):
    paths = httpx.get(f"{server.url}/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def test_every_v1_route_needs_a_token(server):
    found = operations(server)
    assert len(found) > 25
    with httpx.Client(base_url=server.url) as stranger:
        for (method, path), headers in itertools.product(found, ({}, {"Authorization": "Bearer lw_wrong"})):
            answer = stranger.request(method, re.sub(r"{\w+}", "x", path), headers=headers)
            assert (answer.status_code, answer.json()["code"]) == (401, "unauthenticated"), (method, path)
        assert [stranger.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 404]


def test_each_role_does_only_its_part(space, sailing):
    publisher = space.as_("p", "publisher")
    subscriber = space.as_("s", "subscriber")
    publisher.call("POST", "/v1/subscriptions", 403, json={"profile": sailing.to_dict()})
    publisher.call("GET", "/v1/codes", 403)
    subscriber.call("DELETE", "/v1/codes/a", 403)
    for caller in (publisher, subscriber):
        caller.call("POST", "/v1/tokens", 403, json={"principal": "x", "roles": ["operator"]})
        caller.call("POST", "/v1/models", 403, content=space.model.to_bytes())
        caller.call("GET", "/v1/status", 403)
        assert caller.http.get("/v1/models/current").content == space.model.to_bytes()


def test_a_subscription_belongs_to_a_principal_not_a_token(space, sailing):
    subscription = space.as_("ann", "subscriber").subscribe(sailing)
    route = f"/v1/subscriptions/{subscription}"
    other = space.as_("an", "subscriber")
    space.as_("ann", "subscriber").call("GET", route, 200)
    space.call("GET", route, 200)
    for method, ending in [("GET", ""), ("PUT", ""), ("DELETE", ""), ("GET", "/feed"), ("GET", "/events")]:
        other.call(method, route + ending, 404)
    assert other.call("GET", "/v1/subscriptions", 200)["items"] == []


def test_no_route_shows_one_space_anything_of_another(server, space, sailing, boats):
    secret_model = toy.model(first=100)
    space.push(secret_model)
    theirs = space.subscribe(sailing, name="secret-name")
    token = space.call("POST", "/v1/tokens", 201, json={"principal": "secret-principal", "roles": ["publisher"]})
    outsider = server.new_space(space.model)
    own = outsider.subscribe(sailing, since="earliest")
    space.publish({"secret-document": boats[0]})
    outsider.withdraw("secret-document")  # the same principal's name and id, in another space
    assert space.documents(theirs) == ["secret-document"]

    for method, path in operations(server):
        for id_ in (theirs, secret_model.id, token["id"]) if "{" in path else ("",):
            answer = outsider.http.request(method, re.sub(r"{\w+}", id_, path), params={"space": token["space"]})
            assert not re.search("secret-|" + token["space"], answer.text), (method, path)
            if "{" in path and not path.startswith("/v1/codes/"):
                assert answer.status_code in (400, 403, 404, 422), (method, path)
    assert outsider.documents(own) == []
    assert CodePage.from_bytes(outsider.http.get("/v1/codes").content).batches == []
    assert outsider.call("POST", "/v1/previews", 200, json={"profile": sailing.to_dict()})["scanned"] == 0
    assert sum(outsider.call("GET", "/v1/status", 200)["traffic"]["documents"]) == 0
    assert [model["id"] for model in outsider.call("GET", "/v1/models", 200)["items"]] == [space.model.id]
    assert (
        outsider.call("POST", "/v1/codes", 422, json={"model": secret_model.id, "items": []})["code"] == "unknown_model"
    )
    outsider.call("PUT", "/v1/models/current", 422, json={"id": secret_model.id})
    outsider.call("POST", "/v1/tokens", 403, json={"principal": "x", "roles": ["operator"], "space": token["space"]})
    assert space.documents(theirs) == ["secret-document"]
    assert token["id"] in [each["id"] for each in space.call("GET", "/v1/tokens", 200)["items"]]


def test_another_operator_of_the_default_space_cannot_make_spaces(server):
    deputy = server.as_("deputy", "operator")
    deputy.call("POST", "/v1/tokens", 403, json={"principal": "x", "roles": ["operator"], "space": "new"})
    deputy.call("GET", "/v1/backup", 403)


def test_a_revoked_token_stops_working_open_streams_included(space, sailing):
    reader = space.as_("ann", "subscriber")
    with reader.events(reader.subscribe(sailing)) as events:
        next(events)
        space.call("DELETE", f"/v1/tokens/{reader.call('GET', '/v1/whoami', 200)['id']}", 204)
        assert len(list(itertools.islice(events, 3))) < 3
    for route in ("/v1/subscriptions", "/v1/models"):
        until(lambda route=route: reader.http.get(route).status_code == 401)
