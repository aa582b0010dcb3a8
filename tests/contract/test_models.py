import base64

import pytest

import likewire
from support import toy
from support.servers import Caller
from support.waits import until

pytestmark = pytest.mark.server


def test_a_model_comes_whole_or_list_by_list_with_etags(space):
    model = space.model
    whole = space.http.get("/v1/models/current")
    assert likewire.Model.from_bytes(whole.content).id == whole.headers["likewire-model"] == model.id
    assert space.http.get(f"/v1/models/{model.id}", headers={"If-None-Match": whole.headers["etag"]}).status_code == 304
    parts = {name: space.http.get(f"/v1/models/{model.id}/lists/{name}").content for name in model.parts}
    assert likewire.Model.assemble(space.http.get("/v1/models/current/manifest").content, parts).id == model.id
    space.call("GET", f"/v1/models/{model.id}/lists/none", 404)


def test_a_new_space_has_no_model_until_one_is_pushed(server):
    operator = Caller(server.url, server.new_token("operator", ["operator"], "bare"))
    assert operator.call("GET", "/v1/models/current", 409)["code"] == "no_active_model"


def test_a_subscription_hears_codes_of_a_later_model(space, sailing, boats):
    later = toy.model(first=100)
    subscription = space.subscribe(sailing)
    assert space.push(later)["state"] == "live"
    texts = {f"d{n}": text for n, text in enumerate(boats[:20] + toy.texts("home/garden", 20))}
    space.publish(texts, later)
    hits = likewire.Profile.from_dict(sailing.to_dict(), later).matches(later.encode_many(list(texts.values())))
    assert hits.any()
    assert space.documents(subscription) == [id_ for id_, hit in zip(texts, hits, strict=True) if hit]


def test_a_retired_models_codes_are_refused_and_its_stored_ones_stay(space, sailing, boats):
    old = space.model
    subscription = space.subscribe(sailing)
    space.publish({"stored": boats[0]})
    assert space.call("DELETE", f"/v1/models/{old.id}", 409)["code"] == "active_model"
    space.call("PUT", "/v1/models/current", 200, json={"id": space.push(toy.model(first=100))["id"]})
    space.call("DELETE", f"/v1/models/{old.id}", 204)
    body = {"model": old.id, "items": [{"id": "stored", "code": base64.b64encode(old.encode(boats[0])).decode()}]}
    until(lambda: space.http.post("/v1/codes", json=body).status_code == 410)
    assert "/v1/models/current" in space.call("POST", "/v1/codes", 410, json=body)["detail"]
    space.call("POST", "/v1/codes", 202, json=body, headers={"Likewire-Retry": "1"})
    assert space.documents(subscription) == ["stored"]
    space.call("PUT", "/v1/models/current", 200, json={"id": old.id})
    space.publish({"again": boats[1]})
    assert [model["state"] for model in space.call("GET", "/v1/models", 200)["items"]] == ["active", "live"]
