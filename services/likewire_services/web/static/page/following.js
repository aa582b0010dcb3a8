// The form that has the server follow web feeds: one by its address, or those of an OPML file.

import { byteString, decode } from "../files/decoding.js";
import { action, counted, failure, fill, h, sentence } from "./dom.js";

const MOST_SKIPPED = 20;
const DECLARED = /^<\?xml[^<>]+encoding *= *["']([\w-]+)/;

export const isOpml = ({ name }) => /\.opml(\.xml)?$/i.test(name);

async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return decode(bytes, byteString(bytes.subarray(0, 200)).match(DECLARED)?.[1]);
}

/**
 * `followed()` is called when feeds have been added.
 *
 * Gives {element, followFile, settle}. `settle()` adds an address that is typed, and throws if that is refused.
 */
export function followForm(session, followed) {
  const address = h("input", {
    placeholder: "Address of a feed, or of its site",
    "aria-label": "Address of a web feed",
    inputmode: "url",
    autocapitalize: "none",
    spellcheck: "false",
    required: true,
  });
  const outcome = h("div.stack.tight");

  /** Gives whether it was taken. */
  async function follow(body) {
    try {
      const answer = await session.call("POST", "webfeeds", { json: await body() });
      const { items = [answer], skipped = [] } = answer;
      const why = ({ index, title, detail }) =>
        h("li", h("b", h("bdi", title || `Feed ${index + 1}`)), ": ", sentence(detail));
      fill(
        outcome,
        h("p.notice.calm", { role: "status" }, `Added ${counted(items.length, "web feed")}.`),
        skipped.length > 0 &&
          h(
            "div.notice",
            { role: "alert" },
            h("p", `Left out ${counted(skipped.length, "web feed")}:`),
            h("ul", skipped.slice(0, MOST_SKIPPED).map(why)),
          ),
      );
      followed();
      return true;
    } catch (error) {
      fill(outcome, failure(error));
      return false;
    }
  }

  async function followAddress() {
    const typed = address.value.trim();
    const url = /^(feed:|[a-z]+:\/\/)/i.test(typed) ? typed : `https://${typed}`;
    if (await follow(() => ({ url }))) address.value = "";
  }

  const followFile = (file) => follow(async () => ({ opml: await textOf(file) }));

  const chooser = h("input", { type: "file", hidden: true, "aria-label": "OPML file" });
  chooser.addEventListener("change", () => {
    for (const file of chooser.files) followFile(file);
    chooser.value = "";
  });
  return {
    element: h(
      "div.stack",
      h(
        "form.row.following",
        h("div.grow", address),
        action("", "Follow", followAddress, { type: "submit" }),
        h("button", { type: "button", onclick: () => chooser.click() }, "Import OPML"),
        chooser,
      ),
      outcome,
    ),
    followFile,
    async settle() {
      if (address.value.trim()) await followAddress();
      if (!address.value.trim()) return;
      outcome.scrollIntoView({ block: "nearest" });
      throw new Error("the web feed could not be followed: see why, and then press again");
    },
  };
}
