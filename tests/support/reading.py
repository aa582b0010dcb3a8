"""Short ways to read an inbox and its counts, for a `Caller`."""


def counts(caller):
    return {each["id"]: each["unread"] for each in caller.call("GET", "/v1/subscriptions", 200)["items"]}


def inbox_page(caller, **params):
    return caller.call("GET", "/v1/inbox", 200, params=params)


def inbox(caller, **params):
    """Every page's items."""
    page = inbox_page(caller, **params)
    items = page["items"]
    while page["next"]:
        page = inbox_page(caller, before=page["next"], **params)
        items += page["items"]
    return items


def names(items):
    return [item["document"] for item in items]


def mark_read(caller, cursor, subscription=None):
    path = f"/v1/subscriptions/{subscription}/read" if subscription else "/v1/inbox/read"
    caller.call("PUT", path, 204, json={"cursor": cursor})
