"""A headless browser on the web page of a loopback server, with a record of all that the page sends."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from support import needs
from support.waits import until

PATIENCE_MS = 20_000
PHONE = {"width": 360, "height": 700}
# A name for loopback that browsers do not take for a secure origin. No other name resolves.
PLAIN_HOST = "likewire.test"
_ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_FIREFOX = {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.localDomains": PLAIN_HOST}}


@contextmanager
def launched(name):
    """Debian's Chromium or Firefox. Playwright drives the latter through WebDriver BiDi."""
    expect.set_options(timeout=PATIENCE_MS)
    program = needs.program("firefox-esr" if name == "firefox" else name)
    with sync_playwright() as playwright, TemporaryDirectory() as downloads:
        options = _FIREFOX if name == "firefox" else {"args": _ARGUMENTS}
        with getattr(playwright, name).launch(executable_path=program, downloads_path=downloads, **options) as one:
            one.downloads = Path(downloads)
            yield one


class Visitor:
    """One person's browser. `faults` are uncaught errors and whatever the page's security policy blocked."""

    def __init__(self, browser, url, **options):
        self.url = url
        self.is_firefox = browser.browser_type.name == "firefox"
        self._downloads = browser.downloads
        self.requests = []
        self.faults = []
        self.context = browser.new_context(ignore_https_errors=True, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("request", lambda request: self.requests.append(request))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("console", lambda note: "Content Security Policy" in note.text and self.faults.append(note.text))
        self.notifications = self.page.get_by_role("list", name="Notifications").get_by_role("listitem")
        self.examples = self.page.get_by_role("list", name="Examples").get_by_role("listitem")
        self.sections = self.page.get_by_role("navigation", name="Sections").get_by_role("link")
        self.titles = self.notifications.get_by_role("heading")

    def sign_in(self, token):
        self.page.goto(f"{self.url}/#token={token}")
        expect(self.button("Sign out")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def go(self, link):
        self.page.get_by_role("link", name=link, exact=True).click()

    def choose(self, files, chooser="Documents"):
        """`files` maps names to contents."""
        payloads = [
            {"name": name, "mimeType": "", "buffer": content.encode() if isinstance(content, str) else content}
            for name, content in files.items()
        ]
        self.page.get_by_label(chooser, exact=True).set_input_files(payloads)

    def paste(self, text):
        box = self.page.get_by_role("textbox", name="Text", exact=True)
        box.fill(text)
        self.button("Add text").click()
        expect(box).to_have_value("")

    def type_phrase(self, phrase):
        box = self.page.get_by_role("textbox", name="Word or phrase")
        box.fill(phrase)
        box.press("Enter")
        expect(box).to_have_value("")

    def mark(self, title, label, pressed=True):
        button = self.notifications.filter(has_text=title).get_by_role("button", name=label)
        expect(button).to_have_attribute("aria-pressed", str(not pressed).lower())
        button.click()
        expect(button).to_have_attribute("aria-pressed", str(pressed).lower())

    def fill(self, values):
        """`values` maps labels to what is typed or chosen."""
        for label, value in values.items():
            choice = self.page.get_by_role("combobox", name=label, exact=True)
            control = choice.or_(self.page.get_by_label(label, exact=True)).first
            control.wait_for()
            control.select_option(label=value) if choice.count() else control.fill(value)

    def download(self, button, name):
        """The content of the file that a button saves, which must have that name."""
        if self.is_firefox:  # Playwright tells of no download there that is not a navigation
            self.button(button).click()
            file = self._downloads / name
            self.until(lambda: file.exists() and file.stat().st_size and not any(self._downloads.glob("*.part")))
            return file.read_bytes()
        with self.page.expect_download() as download:
            self.button(button).click()
        assert download.value.suggested_filename == name
        return download.value.path().read_bytes()

    def subscribe(self, backfill=False):
        if backfill:
            self.page.get_by_label("Include what is already published").check()
        self.button("Subscribe").click()
        self.await_state("Live")

    def await_state(self, state):
        expect(self.page.get_by_role("status").filter(has_text=state)).to_be_visible()

    def assert_fits(self):
        """Nothing is wider than the window."""
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def until(self, condition):
        """Playwright runs its handlers only during a call."""
        until(lambda: self.page.evaluate("true") and condition())

    def sent(self):
        """Every byte of every request so far."""
        parts = (f"{each.url} {each.headers}".encode() + (each.post_data_buffer or b"") for each in self.requests)
        return b"\n".join(parts)
