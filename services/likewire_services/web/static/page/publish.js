// Publishing: each document is shown as the code that will leave the browser.

import { hex, utf8 } from "../encoder/bytes.js";
import { packBatch } from "../encoder/index.js";
import { BATCH_ITEMS, TITLE_BYTES, URL_BYTES } from "../encoder/limits.js";
import { sha256 } from "../encoder/sha256.js";
import { action, check, counted, field, fill, h, keywordSwitch, lastNames, restored, sentence, toast } from "./dom.js";
import { intake, shortened } from "./intake.js";
import { toggled } from "./keywords.js";
import { languageChoice, languageName, setAsideNote } from "./languages.js";
import { webUrl } from "./notification.js";
import { PublishedList } from "./published.js";

const ID_CHARACTERS = 16;
const TITLE_CHARACTERS = TITLE_BYTES.most / 4;

/** The same text gets the same id, so it notifies once. Without the salt, the id confirms no guess at the text. */
const idOf = (session, text) => sha256(utf8(`${session.me.salt}\n${sha256(utf8(text))}`)).slice(0, ID_CHARACTERS);

const encoded = (model, text, denied) => ({
  code: model.encode(text, denied),
  spellings: model.spellings(text, denied),
  model,
  outdated: false,
});

class PublishForm {
  #cards = h("ul.stack", { "aria-label": "Ready to publish" });
  #published;
  #intake;
  // It is in no form, so that Enter in a field sends nothing.
  #send = action(".primary", "Publish", () => this.#publish());
  #shown = new Map(); // the code on each document's card

  /**
   * `draft` is {documents, denied, titles, chosenLanguage, recoded}; `recoded` says that a new model has replaced codes.
   * A document is {id, title, url, text, code, spellings, model, outdated}.
   */
  constructor(session, signal, draft) {
    Object.assign(this, { session, signal, draft });
    const take = (found, model) => this.#add(found, model);
    const changed = () => this.#refresh();
    this.#intake = intake(session, signal, draft, {
      take,
      changed,
      typed: () => this.#enableSending(),
      command: "publish",
    });
    this.#published = new PublishedList(session, signal);
    session.addEventListener("model", () => this.#refresh(), { signal });
  }

  render() {
    const titles = h("input", { type: "checkbox", checked: this.draft.titles });
    titles.addEventListener("change", () => {
      this.draft.titles = titles.checked;
      this.#refresh();
    });
    const relabel = async () => {
      const { recoded } = this.draft;
      await this.#refresh();
      this.draft.recoded &&= recoded; // the publisher expects these new codes
    };
    this.#refresh();
    return h(
      "div.stack",
      h("h1", "Publish documents"),
      h(
        "div.columns",
        h(
          "section.card.stack",
          h("h2", "1. Add documents"),
          h("p.hint", "Each becomes a code of a few bytes, made in this browser. Its text stays here."),
          this.#intake.element,
          languageChoice(this.session, this.signal, this.draft, relabel),
        ),
        h(
          "div.stack",
          h(
            "section.card.stack",
            h("h2", "2. See what will be sent"),
            h(
              "p.hint",
              "Anyone in this space can read from a code what is shown here. " +
                "Press a keyword to keep it out in all its forms; another then takes its place.",
            ),
            this.#cards,
            check("Send titles too", titles),
            h("div", this.#send),
          ),
          this.#published.element,
        ),
      ),
    );
  }

  #add({ title, text, url = "" }, model) {
    const { documents, denied } = this.draft;
    const id = idOf(this.session, text);
    if (documents.some((each) => each.id === id)) return;
    if (documents.length >= BATCH_ITEMS.most) {
      throw Object.assign(
        new Error(`this page sends no more than ${BATCH_ITEMS.most} at once, so this and what follows are left out`),
        {
          code: "needs_command",
        },
      );
    }
    const one = { id, title: shortened(title, TITLE_CHARACTERS), url, text, ...encoded(model, text, denied) };
    if (one.code.length === 1) throw new Error(`it has none of the model’s keywords, which are in “${model.language}”`);
    documents.push(one);
  }

  #switch(word) {
    const { denied, documents } = this.draft;
    this.draft.denied = toggled(denied, word);
    for (const each of documents) each.outdated = true;
    this.#refresh();
  }

  /** Brings the codes up to date with their languages' models and the words that are kept out. */
  async #encode() {
    const { draft } = this;
    const models = await this.session.models();
    const documents = [...draft.documents];
    const wanted = await Promise.all(documents.map(({ text }) => models.forText(text, draft.chosenLanguage)));
    for (const [place, each] of documents.entries()) {
      const model = wanted[place];
      const replaced = each.model.id !== model?.id;
      if (replaced) draft.recoded = true;
      if (model && (replaced || each.outdated)) Object.assign(each, encoded(model, each.text, draft.denied));
    }
    const foreign = documents.filter((_, place) => !wanted[place]);
    draft.documents = draft.documents.filter((each) => !foreign.includes(each));
    if (foreign.length) toast(setAsideNote(foreign.length));
    return models;
  }

  #enableSending() {
    this.#send.disabled = !this.draft.documents.length && !this.#intake.pending;
  }

  async #refresh() {
    const { draft } = this;
    this.#enableSending();
    this.#send.textContent = draft.documents.length > 1 ? `Publish ${draft.documents.length}` : "Publish";
    try {
      const models = draft.documents.length ? await this.#encode() : null;
      const off = draft.denied.map((word) => keywordSwitch(word, false, () => this.#switch(word)));
      fill(
        this.#cards,
        draft.documents.map((each) => this.#card(each, models.several)),
        off.length > 0 && h("li.chips", h("span.hint", "Kept out"), off),
      );
      this.#shown = new Map(draft.documents.map((each) => [each, each.code]));
      if (!draft.documents.length) draft.recoded = false;
    } catch (error) {
      toast(sentence(error.message));
    }
  }

  #card(one, withLanguage) {
    const { topics, keywords } = one.model.explain(one.code);
    const switches = (words) => words.map((word) => keywordSwitch(word, true, () => this.#switch(word)));
    const listed = keywords.filter((word) => !one.spellings.has(word));
    const hashed = keywords.flatMap((word) => one.spellings.get(word) ?? []);
    const input = (name, attributes) =>
      h("input", {
        value: one[name],
        "data-key": `${name}/${one.id}`,
        oninput: (event) => (one[name] = event.target.value.trim()),
        ...attributes,
      });
    const onclick = () => {
      const { draft } = this;
      const place = draft.documents.indexOf(one);
      draft.documents = draft.documents.filter((each) => each !== one);
      this.#refresh();
      toast("Removed.", () => {
        one.outdated = true; // other words may have been kept out since
        draft.documents = restored(draft.documents, one, place);
        return this.#refresh();
      });
    };
    return h(
      "li.card.stack.tight",
      h(
        "div.row.unbroken",
        h("h3.grow", { dir: "auto" }, one.title),
        h(
          "button.small.quiet",
          { type: "button", "aria-label": `Remove ${one.title}`, "data-key": one.id, onclick },
          "Remove",
        ),
      ),
      h(
        "p.hint",
        withLanguage && `${languageName(one.model.language)} · `,
        `${counted(one.code.length, "byte")}: `,
        h("code", hex(one.code)),
      ),
      topics.length > 0 && h("p.hint", `About ${lastNames(topics)}`),
      !keywords.length && h("p.notice", "No word of it is left, so it would match nothing."),
      h("div.chips", switches(listed)),
      hashed.length > 0 && [
        h("p.hint", "Sent hashed, since the model does not list them. Anyone who guesses one can check the guess."),
        h("div.chips.hashed", { role: "group", "aria-label": "Sent hashed" }, switches(hashed)),
      ],
      this.draft.titles && field("Title", input("title", { maxlength: TITLE_CHARACTERS })),
      field(
        "Link, if it is on the web",
        input("url", { type: "url", placeholder: "https://", maxlength: URL_BYTES.most }),
      ),
    );
  }

  /** A batch for each model of these documents, unless their codes are others than the publisher saw on pressing the button. */
  async #pack(documents) {
    const { draft } = this;
    const seen = this.#shown;
    await this.session.call("GET", "whoami"); // the answer tells of a change of models
    await this.#encode();
    // Cards that a new model changed a moment before the press have been shown, but not read.
    if (draft.recoded || documents.some((each) => each.code !== seen.get(each) || !draft.documents.includes(each))) {
      const cause = draft.recoded ? "the model has changed, so the codes are new" : "the codes have just changed";
      draft.recoded = false;
      await this.#refresh();
      throw new Error(`${cause}. Nothing was sent: check the keywords, and publish again`);
    }
    const blank = documents.find(({ code, model }) => !model.explain(code).keywords.length);
    if (blank) throw new Error(`no word of “${blank.title}” is left. Nothing was sent: let a word in, or remove it`);
    const item = ({ id, code, title, url }) => ({ id, code, url, title: draft.titles ? title : null });
    const batchOf = (id) => packBatch(documents.filter(({ model }) => model.id === id).map(item), id);
    return [...new Set(documents.map(({ model }) => model.id))].map(batchOf);
  }

  async #publish() {
    const { session, draft } = this;
    if (this.#intake.pending) {
      await this.#intake.settle();
      throw new Error("more has just been added. Nothing was sent: check its keywords, and publish again");
    }
    const sent = [...this.#shown.keys()];
    if (sent.some(({ url }) => url && !webUrl(url))) throw new Error("a link must begin with http:// or https://");
    // A batch that got no answer may have landed. It is sent again as it was, since other codes would notify again.
    const signature = JSON.stringify([sent.map(({ id, title, url }) => [id, title, url]), draft.denied, draft.titles]);
    const again = draft.unanswered?.signature === signature;
    const bodies = again ? draft.unanswered.bodies : await this.#pack(sent);
    draft.unanswered = { signature, bodies };
    await this.#published.rememberTitles(sent);
    try {
      const retry = again && { "Likewire-Retry": "1" };
      const headers = { "Content-Type": "application/msgpack", "Likewire-Keep-Links": "1", ...retry };
      for (const body of bodies) await session.request("POST", "codes", { body, headers });
    } catch (error) {
      if (error.status < 500) draft.unanswered = null;
      if (error.code === "retired_model")
        throw new Error("the model has just changed, so the codes are new: publish again");
      throw error;
    } finally {
      this.#published.reload();
    }
    draft.unanswered = null;
    draft.documents = draft.documents.filter((each) => !sent.includes(each));
    const size = bodies.reduce((total, body) => total + body.length, 0);
    toast(`Published ${counted(sent.length, "document")} in ${counted(size, "byte")}.`);
    await this.#refresh();
  }
}

export async function publishView(session, signal) {
  if (!session.drafts.has("publish")) session.drafts.set("publish", { documents: [], denied: [], titles: false });
  return new PublishForm(session, signal, session.drafts.get("publish")).render();
}
