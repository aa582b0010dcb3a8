"""The Apprise URLs that subscribers may give.

Apprise trusts its URLs: options name templates, attachments and key files on this machine, turn off TLS checks and add
headers. So only what is listed here passes, and a new release of Apprise needs its six plugins read again.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from apprise import AppriseAsset, logger
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email.base import NotifyEmail
from apprise.plugins.matrix.base import NotifyMatrix
from apprise.plugins.ntfy import NotifyNtfy
from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram

from likewire import limits
from likewire.errors import InputError

logger.disabled = True  # it logs urls, and what receivers answer

# With no address for images, no receiver is told to fetch Apprise's.
_ASSET = AppriseAsset(app_id="likewire", image_url_mask="", image_url_logo="", allow_templates=False)


class _Kind(NamedTuple):
    plugin: Any
    start: str  # a pattern
    options: str
    form: str


_KINDS = {
    "ntfy": _Kind(
        NotifyNtfy,
        r"ntfys?://|https://ntfy\.sh/",
        "auth mode priority tags to token",
        "ntfy://TOPIC or ntfys://HOST/TOPIC, with one topic",
    ),
    "mail": _Kind(
        NotifyEmail,
        r"mailtos?://",
        "from mode name pass reply smtp to user",
        f"mailtos://USER:PASSWORD@DOMAIN?to=ADDRESS, with up to {limits.MAIL_RECIPIENTS.most} addresses",
    ),
    "slack": _Kind(
        NotifySlack,
        r"slack://|https://hooks\.slack(-gov)?\.com/services/",
        "mode to",
        "an incoming webhook's address, or slack://BOT_TOKEN/#CHANNEL, with one channel",
    ),
    "discord": _Kind(
        NotifyDiscord,
        r"discord://|https://discord(app)?\.com/api/webhooks/",
        "botname thread",
        "a webhook's address, or discord://ID/TOKEN",
    ),
    "telegram": _Kind(
        NotifyTelegram, r"(tgram|telegram)://", "preview silent to topic", "tgram://BOT_TOKEN/CHAT_ID, with one chat"
    ),
    "matrix": _Kind(
        NotifyMatrix,
        r"matrixs?://",
        "discovery hsreq msgtype to token",
        "matrixs://TOKEN@HOST/#ROOM:DOMAIN, with one room",
    ),
}
# Discord's `thread` would otherwise turn on mentions, and Matrix's encryption replace the keys of the token's device.
_FIXED = {"format": "text", "e2ee": False, "asset": _ASSET}


def _refusal(reason: str) -> InputError:
    return InputError(reason, code="invalid_target")


def service_of(url: str) -> str:
    for service, kind in _KINDS.items():
        if re.match(kind.start, url, re.IGNORECASE):
            return service
    raise _refusal("an Apprise URL begins with ntfy://, mailtos://, slack://, discord://, tgram:// or matrixs://")


def _is_usable(service: str, plugin: Any) -> bool:
    """It has one place to send to. With two, each retry at the one that fails would repeat at the other."""
    match service:
        case "ntfy":
            return len(plugin.topics) == 1 and not (plugin.mode == "cloud" and (plugin.port or plugin.user))
        case "mail":
            addresses = [plugin.from_addr[1], *plugin.reply_to, *(address for _, address in plugin.targets)]
            few = 1 <= len(plugin.targets) <= limits.MAIL_RECIPIENTS.most
            return bool(few and plugin.smtp_host and not plugin.invalid_targets and "".join(addresses).isascii())
        case "slack":  # a workflow's text is not escaped
            return len(plugin.channels) == 1 and plugin.mode in ("hook", "gov-hook", "bot")
        case "discord":
            return bool(re.fullmatch(r"[\w-]+/[\w-]+", f"{plugin.webhook_id}/{plugin.webhook_token}"))
        case "telegram":  # with no chat, it would write to whoever wrote to the bot
            return len(plugin.targets) == 1
        case _:
            return bool(len(plugin.rooms) == 1 and plugin.password and not plugin.users and plugin.mode == "off")


def plugin_of(url: str) -> Any:
    """Apprise's sender for a url. It does no I/O, and no refusal repeats any of the url."""
    service = service_of(url)
    kind = _KINDS[service]
    parse = kind.plugin.parse_native_url if url.lower().startswith("https:") else kind.plugin.parse_url
    fields = None
    with suppress(Exception):  # Apprise raises all kinds, in words that hold the url
        fields = parse(url.replace("/#", "/%23"))
    if fields and fields["qsd"].keys() - kind.options.split():
        raise _refusal(f"the only options of a URL for {service} are: {kind.options.replace(' ', ', ')}")
    if fields and unquote(unquote(url)).isprintable():
        with suppress(Exception):
            plugin = kind.plugin(**fields | _FIXED)
            if _is_usable(service, plugin) and 0 <= (plugin.port or 0) <= 65535:
                return plugin
    raise _refusal(f"a URL for {service} is {kind.form}")


def host_of(url: str) -> str | None:
    """The server that the url names. None for a service that has its own."""
    plugin = plugin_of(url)
    hosts = {"mail": "smtp_host", "ntfy": "host", "matrix": "host"}
    attribute = hosts.get(service_of(url))
    return attribute and getattr(plugin, attribute).strip("[]")
