// Where alerts can go: what to ask for, and the `deliver` object that the answers make.

import { randomHex } from "../encoder/bytes.js";

/** With its question mark, or nothing: Apprise refuses an empty one. */
function query(options) {
  const given = Object.entries(options).filter(([, value]) => value);
  return given.map(([name, value], place) => `${place ? "&" : "?"}${name}=${encodeURIComponent(value)}`).join("");
}

/** An Apprise URL's start. Its scheme ends in `s` for TLS, as the address's does. */
function startOf(scheme, server) {
  const address = server.includes("://") ? server : `https://${server}`;
  const { protocol, host, pathname } = URL.canParse(address) ? new URL(address) : {};
  if (!["http:", "https:"].includes(protocol) || pathname !== "/") {
    throw new Error("a server’s address is https://HOST, with perhaps a port and no path");
  }
  return `${scheme}${protocol === "https:" ? "s" : ""}://${host}`;
}

function headersOf(lines) {
  const header = (line) => {
    const [, name, value] = line.match(/^\s*([^:\s]+)\s*:(.*)$/) ?? [];
    if (!name) throw new Error("write each header on a line of its own, as Name: value");
    return [name, value.trim()];
  };
  return Object.fromEntries(
    lines
      .split("\n")
      .filter((line) => line.trim())
      .map(header),
  );
}

const apprise = (url) => ({ to: "apprise", url });

/**
 * A field has a `label`, and may have `initial()`, `options`, `lines` and an input's attributes. Unless it is
 * `optional` it must be filled in. `target(values)` throws if they cannot be used.
 */
export const SERVICES = {
  ntfy: {
    label: "My phone, with ntfy",
    hint: "Install the ntfy app, and subscribe in it to this topic. Whoever knows its name can read your alerts.",
    fields: {
      topic: { label: "Topic", initial: () => `likewire-${randomHex(6)}`, pattern: "[\\w\\-]{1,64}" },
      server: { label: "Server", initial: () => "https://ntfy.sh" },
      token: { label: "Access token, if the topic needs one", type: "password", optional: true },
    },
    target: ({ topic, server, token }) => apprise(`${startOf("ntfy", server)}/${topic}${query({ token })}`),
  },
  mail: {
    label: "Mail",
    hint: "It is sent through an account of yours. Many providers want an app password for that.",
    fields: {
      to: { label: "Send to", type: "email" },
      server: { label: "Outgoing mail server", placeholder: "smtp.example.org, or with :PORT" },
      mode: {
        label: "Security",
        options: { starttls: "STARTTLS (port 587)", ssl: "TLS (port 465)", "": "None (port 25)" },
      },
      user: { label: "User name", optional: true },
      pass: { label: "Password", type: "password", optional: true },
      from: { label: "Send from, if that is another address", type: "email", optional: true },
    },
    target({ to, server, mode, user, pass, from }) {
      const [, smtp] = server.match(/^([\w.-]+)(?::\d+)?$/) ?? [];
      if (!smtp) throw new Error("a mail server is a name, with perhaps a colon and a port");
      const sender = from || (user.includes("@") ? user : to);
      const escaped = pass.replaceAll("%", "%25"); // Apprise decodes a password twice
      const options = query({ smtp, mode, user, pass: escaped, from: sender, to });
      return apprise(`mailto${mode ? "s" : ""}://${server}${options}`);
    },
  },
  slack: {
    label: "Slack",
    hint: "Make an incoming webhook for the channel, and paste its address.",
    fields: { url: { label: "Webhook address", placeholder: "https://hooks.slack.com/services/…" } },
    target: ({ url }) => apprise(url),
  },
  discord: {
    label: "Discord",
    hint: "Make a webhook among the channel’s integrations, and paste its address.",
    fields: { url: { label: "Webhook address", placeholder: "https://discord.com/api/webhooks/…" } },
    target: ({ url }) => apprise(url),
  },
  telegram: {
    label: "Telegram",
    hint: "BotFather makes a bot and gives its token. Write to the bot once, or add it to the group.",
    fields: { token: { label: "Bot token", type: "password" }, chat: { label: "Chat id, or @channel" } },
    target: ({ token, chat }) => apprise(`tgram://${token}/${encodeURIComponent(chat)}`),
  },
  matrix: {
    label: "Matrix",
    hint: "The token’s account must be able to join the room. The messages are not end-to-end encrypted.",
    fields: {
      server: { label: "Homeserver", placeholder: "https://matrix.example.org" },
      token: { label: "Access token", type: "password" },
      room: { label: "Room", placeholder: "#papers:example.org" },
    },
    target: ({ server, token, room }) =>
      apprise(`${startOf("matrix", server)}/${encodeURIComponent(room)}${query({ token })}`),
  },
  webhook: {
    label: "A webhook",
    hint: "Each alert is posted as signed JSON.",
    fields: {
      url: { label: "Address", type: "url", placeholder: "https://" },
      headers: { label: "Headers, one on each line", placeholder: "Authorization: Bearer …", lines: 2, optional: true },
    },
    target: ({ url, headers }) => ({ to: "webhook", url, headers: headersOf(headers) }),
  },
  apprise: {
    label: "An Apprise URL",
    hint: "For options of these services that the forms lack.",
    fields: { url: { label: "URL", placeholder: "slack://BOT_TOKEN/#CHANNEL" } },
    target: ({ url }) => apprise(url),
  },
};

/** A target as the server shows it, in a few words. */
export function targetName({ to, service, url, address }) {
  if (to === "webhook") return `the webhook ${url ?? ""}`.trim();
  if (to !== "apprise") return `the ${to === "mqtt" ? "MQTT" : "Kafka"} topic ${address}`;
  return ["ntfy", "mail"].includes(service) ? service : (SERVICES[service]?.label ?? "a target that must be set again");
}
