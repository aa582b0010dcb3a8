// Signing in, and showing the view that the address names. A view is a function (session, signal, id) that gives an
// element. The signal ends whatever the view left running.

import { forget, isSignedIn, keptToken, noteOwner, signIn, signOut } from "./accounts.js";
import { deliveryView } from "./delivery.js";
import { action, failure, fill, h, ignoreRepeatedPresses, sentence, toast } from "./dom.js";
import { editorView, keptSearchView } from "./editor.js";
import { feedView } from "./feed.js";
import { operateView } from "./operate.js";
import { publishView } from "./publish.js";
import { searchView } from "./search.js";
import { Session } from "./session.js";
import { webFeedsView } from "./webfeeds.js";
import { welcome } from "./welcome.js";

const SECTIONS = [
  { name: "feed", label: "Inbox", role: "subscriber" },
  { name: "search", label: "Search", role: "subscriber" },
  { name: "publish", label: "Publish", role: "publisher" },
  { name: "webfeeds", label: "Web feeds" },
  { name: "operate", label: "Operate", role: "operator" },
];
const VIEWS = new Map([
  ["feed", { section: "feed", view: feedView }],
  ["new", { section: "feed", view: editorView }],
  ["edit", { section: "feed", view: editorView }],
  ["delivery", { section: "feed", view: deliveryView }],
  ["search", { section: "search", view: searchView }],
  ["keep", { section: "search", view: keptSearchView }],
  ["webfeeds", { section: "webfeeds", view: webFeedsView }],
  ["publish", { section: "publish", view: publishView }],
  ["operate", { section: "operate", view: operateView }],
]);

const main = document.querySelector("main");
const sections = document.getElementById("sections");
const account = document.getElementById("account");
const offer = document.getElementById("offer");
let session = null;
let shown = new AbortController();

function leaveView() {
  shown.abort();
  shown = new AbortController();
  document.title = "likewire";
  fill(document.getElementById("toast"));
  return shown.signal;
}

async function show() {
  const signal = leaveView();
  const allowed = SECTIONS.filter(({ role }) => !role || session.may(role));
  const [, name, id] = location.hash.match(/^#\/(\w+)(?:\/(\w+))?$/) ?? [];
  const known = allowed.some((each) => each.name === VIEWS.get(name)?.section);
  const { section, view } = VIEWS.get(known ? name : allowed[0].name);
  const link = (each) =>
    h("a", { href: `#/${each.name}`, "aria-current": each.name === section ? "page" : undefined }, each.label);
  fill(sections, allowed.map(link));
  fill(main, h("p.empty", "Loading…"));
  const content = await view(session, signal, known ? id : undefined).catch((error) => failureWithRetry(error, show));
  if (signal.aborted) return;
  fill(main, content);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

const failureWithRetry = (error, retry) => h("div.stack", failure(error), h("div", action("", "Try again", retry)));

function endSession() {
  leaveView();
  fill(offer);
  session?.end();
  session = null;
}

function enter(opened) {
  endSession();
  session = opened;
  opened.addEventListener("revoked", () =>
    leave(isSignedIn(opened.token) ? signOut : forget, new Error("that token no longer works")),
  );
  const { principal, space } = session.me;
  fill(
    account,
    h("span.hint", space === "default" ? principal : `${principal} · ${space}`),
    action(".small.quiet", "Sign out", () => leave(signOut)),
  );
  return show();
}

/** The session ends first, so that nothing it has under way can store anything after `remove` has run. */
function leave(remove, error) {
  const { token, me } = session;
  askForToken(error);
  return remove(token, me);
}

function followOtherTabs() {
  if (session && !isSignedIn(session.token)) leave(forget);
}

const explained = (error) => (error.status === 401 ? new Error("the server does not know that token") : error);

function askForToken(error) {
  endSession();
  fill(sections);
  fill(account);
  const submit = async (token, lasting) => {
    const opened = await Session.open(token, showAway).catch((refusal) => {
      throw explained(refusal);
    });
    await signIn(opened, lasting);
    await enter(opened);
  };
  fill(main, welcome(submit, error));
  main.querySelector("input").focus();
}

function showAway(away) {
  const notice = h("p.notice.bad", { role: "alert" }, "The server is not answering. This page keeps trying.");
  fill(document.getElementById("connection"), away && notice);
}

/** A link has no form with a box to tick. */
function offerToStay(opened) {
  const stay = async () => {
    await signIn(opened, true);
    fill(offer);
  };
  fill(
    offer,
    h(
      "div.notice.calm.row",
      h("span.grow", "You are signed in until this tab closes."),
      h(
        "div.row",
        action(".small", "Stay signed in on this device", stay),
        action(".small.quiet", "Not now", () => fill(offer)),
      ),
    ),
  );
}

/** The token of a sign-in link. Browsers never send a fragment, and this takes it out of the address bar. */
function takeLinkedToken() {
  const written = location.hash.match(/^#token=(.+)/)?.[1];
  if (!written) return null;
  history.replaceState(null, "", location.pathname);
  return new URLSearchParams(`token=${written.replaceAll("+", "%2B")}`).get("token");
}

/** Goes on with the token that this tab or device has kept. */
async function resume(token) {
  try {
    const opened = await Session.open(token, showAway);
    if (!isSignedIn(token)) {
      opened.end();
      return await start();
    }
    noteOwner(opened);
    return await enter(opened);
  } catch (error) {
    if (error.status !== 401) return fill(main, failureWithRetry(error, start));
    askForToken(explained(error));
    return signOut(token);
  }
}

async function start(linked) {
  const kept = session?.token ?? (await keptToken());
  // Anyone can send a link, so it does not move a user to another account unasked.
  const switching =
    linked && linked !== kept && (!kept || confirm("This link signs you in with another token. Use it?"));
  if (!switching) return kept ? resume(kept) : askForToken();
  try {
    const opened = await Session.open(linked, showAway);
    endSession();
    await signIn(opened, false);
    const entered = enter(opened);
    offerToStay(opened);
    return await entered;
  } catch (error) {
    if (error.status !== 401)
      return fill(
        main,
        failureWithRetry(error, () => start(linked)),
      );
    if (!kept) return askForToken(explained(error));
    await resume(kept);
    return toast(sentence(explained(error).message));
  }
}

addEventListener("hashchange", () => {
  const linked = takeLinkedToken();
  if (linked) start(linked);
  else if (session) show();
});
// A file dropped where no view takes it would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
// A tab that was frozen, or in the history, may have missed the storage event.
addEventListener("storage", followOtherTabs);
addEventListener("pageshow", followOtherTabs);
document.addEventListener("visibilitychange", followOtherTabs);
ignoreRepeatedPresses();
start(takeLinkedToken());
