"""Both runtimes serve the web page, to anyone."""

import httpx

from likewire_services.web.routes import STATIC


def test_the_page_and_its_modules_need_no_token_and_allow_nothing_from_elsewhere(server):
    with httpx.Client(base_url=server.url) as anyone:
        page = anyone.get("/")
        assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
        policy = dict(rule.split(" ", 1) for rule in page.headers["content-security-policy"].split("; "))
        assert policy["default-src"] == "'none'"
        assert {value for name, value in policy.items() if name.endswith("-src")} == {"'none'", "'self'"}

        module = anyone.get("/static/encoder/index.js")
        assert module.content == (STATIC / "encoder" / "index.js").read_bytes()
        assert module.headers["content-type"].startswith("text/javascript")
        assert anyone.get(module.url, headers={"If-None-Match": module.headers["etag"]}).status_code == 304
        assert anyone.get("/static/%2e%2e/routes.py").status_code == 404
        assert all(path.startswith("/v1/") for path in anyone.get("/openapi.json").json()["paths"])
