// Who is signed in, for all of this browser's tabs.
//
// A token is kept for its tab, or for the device. Either way it has an entry in localStorage, under its hash, that
// names its owner. Signing out removes the owner's entries, which every tab can see: even one that was asleep then.

import { utf8 } from "../encoder/bytes.js";
import { sha256 } from "../encoder/sha256.js";
import { Store } from "./store.js";

const TOKEN = "likewire-token";
const ENTRY = "likewire-owner/";

/** A browser that blocks cookies throws at any use of its storage. A token then lasts until its tab reloads. */
function withStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const entryOf = (token) => ENTRY + sha256(utf8(token));
const written = ({ space, principal }) => JSON.stringify({ space, principal });
const ownerOf = (token) => withStorage(() => JSON.parse(localStorage.getItem(entryOf(token))));
const entriesOf = (owner) =>
  withStorage(() => Object.keys(localStorage).filter((key) => localStorage.getItem(key) === written(owner))) ?? [];
const keptTokens = () =>
  withStorage(() => [sessionStorage.getItem(TOKEN), localStorage.getItem(TOKEN)].filter(Boolean)) ?? [];

export const isSignedIn = (token) =>
  withStorage(() => localStorage.getItem(TOKEN) === token || entryOf(token) in localStorage) ?? true;

/** The token that this tab goes on with after a reload. */
export async function keptToken() {
  for (const token of keptTokens()) if (!isSignedIn(token)) await forget(token);
  return keptTokens()[0];
}

export function noteOwner({ token, me }) {
  withStorage(() => localStorage.setItem(entryOf(token), written(me)));
}

/** Whoever's token this takes the place of is signed out, unless it is the same person's. */
export async function signIn(session, lasting) {
  noteOwner(session);
  for (const token of keptTokens().filter((each) => each !== session.token)) {
    const owner = ownerOf(token);
    await (owner && written(owner) !== written(session.me) ? signOut(token) : forget(token));
  }
  withStorage(() => {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN);
    (lasting ? localStorage : sessionStorage).setItem(TOKEN, session.token);
  });
}

/** Forgets one token. Its owner's data goes too, unless they are signed in with another. */
export async function forget(token, owner = ownerOf(token)) {
  withStorage(() => {
    for (const storage of [sessionStorage, localStorage]) {
      if (storage.getItem(TOKEN) === token) storage.removeItem(TOKEN);
    }
    localStorage.removeItem(entryOf(token));
  });
  if (owner && !entriesOf(owner).length) await new Store(owner).clear();
}

/** Forgets all the owner's tokens, in every tab, and their data. */
export async function signOut(token, owner = ownerOf(token)) {
  for (const entry of owner ? entriesOf(owner) : []) {
    if (entry === entryOf(localStorage.getItem(TOKEN) ?? "")) localStorage.removeItem(TOKEN);
    localStorage.removeItem(entry);
  }
  await forget(token, owner);
}
