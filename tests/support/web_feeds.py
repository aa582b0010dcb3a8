"""Feeds to read, and a web server on loopback that has them."""

import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from support import toy
from support.waits import until


def rss(*items, title="News"):
    channel = f"<channel><title>{title}</title>{''.join(items)}</channel>"
    return f"<?xml version='1.0'?><rss version='2.0'>{channel}</rss>".encode(errors="surrogateescape")


def tagged(**fields):
    return "<item>" + "".join(f"<{name}>{value}</{name}>" for name, value in fields.items()) + "</item>"


def item(number, topic="science/space"):
    text = f"&lt;p&gt;{toy.text(topic, number)}&lt;/p&gt;"
    return tagged(guid=f"g{number}", title=f"Story {number}", link=f"/stories/{number}", description=text)


def _earlier(number, **fields):
    return tagged(**fields, description=toy.text("science/space", number))


EARLIER = rss(
    _earlier(1, title="Plain guid (4 replies)", guid="101", link="https://a.test/1"),
    _earlier(2, title="Tracked link", link="https://a.test/2?utm_id=1"),
    _earlier(3, title="Teh title alone"),
    _earlier(4, guid="https://a.test/4"),
    _earlier(5, title="Episode", guid="ep-5").replace("</item>", "<enclosure url='https://a.test/5.mp3'/></item>"),
    _earlier(6, title="Shares a guid", guid="same", link="https://a.test/6"),
    _earlier(7, title="Dropped for sharing a guid", guid="same", link="https://a.test/7"),
    _earlier(8, title="Ηλιακή έκλειψη", guid="108", link="https://a.test/8"),
    tagged(title="Stray byte", link="https://a.test/9", description="Between\udca0words"),
)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        body = site.bodies.get(self.path, site.body)
        headers = {"ETag": f'"{zlib.crc32(body)}"', "Content-Type": "text/html"} | site.headers
        unchanged = self.headers["If-None-Match"] == headers["ETag"]
        status = site.statuses.get(self.path, 304 if unchanged else 200)
        if self.path in site.redirects:
            status, headers["Location"] = site.redirects[self.path]
        site.requests.append(SimpleNamespace(path=self.path, headers=self.headers, status=status))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if status == 200:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(host="127.0.0.1", port=0):
    """It answers with `bodies[path]`, else `body`, unless `statuses` or `redirects` has the path."""
    with ThreadingHTTPServer((host, port), _Handler) as site:
        site.url = f"http://{host}:{site.server_port}"
        site.requests = []
        site.body = b""
        site.bodies = {}
        site.statuses = {}
        site.redirects = {}
        site.headers = {}
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


def story(number, texts, query=""):
    return tagged(title=f"Race {number}", link=f"https://a.test/{number}{query}", description=texts[number])


def looked_at(caller, id_):
    """A followed feed, once the collector has had its look."""

    def shown():
        feed = caller.call("GET", f"/v1/webfeeds/{id_}", 200)
        return feed["state"] != "waiting" and feed

    return until(shown, pause=0.03)


def follow(caller, url):
    return looked_at(caller, caller.call("POST", "/v1/webfeeds", 201, json={"url": url})["id"])


def look_again(caller, id_):
    caller.call("PATCH", f"/v1/webfeeds/{id_}", 200, json={"paused": False})
    return looked_at(caller, id_)
