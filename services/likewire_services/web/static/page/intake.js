// Taking in documents: files that are chosen or dropped, and text that is pasted.

import { oneLine } from "../files/markup.js";
import { droppedFiles, readFile } from "../files/read.js";
import { action, counted, failure, fill, h, sentence } from "./dom.js";
import { isOpml } from "./following.js";
import { setAsideNote } from "./languages.js";
import { pause } from "./waiting.js";

const MOST_REFUSALS = 20;
const TAKEN_AT_ONCE = 50;
const TITLE_CHARACTERS = 60;
const ENCODINGS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  shift_jis: "Japanese",
  "euc-kr": "Korean",
};

export function shortened(text, most) {
  const letters = [...text.slice(0, 2 * most + 2)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/**
 * `take(document, model)` is called for each document with the model of its language, or of the draft's
 * `chosenLanguage`, and may throw to refuse it. `changed()` follows each batch.
 * `typed()` follows each change of `pending`. `command` is the one that does the same from a terminal. `takeOpml(file)`
 * is given the lists of web feeds among the files, if it is there.
 *
 * Gives {element, pending, settle}. `pending` says that files are being read, or that text is typed and not added.
 * `settle()` waits for the first and adds the second, and throws if any of that was refused.
 */
export function intake(session, signal, draft, { take, changed, typed, command, takeOpml }) {
  const progress = h("p.hint", { role: "status" });
  const refusals = h("div.stack.tight");
  const setAsideCount = h("p.notice", { role: "status" });
  const running = new Set();
  let refused = 0;
  let setAside = 0;
  let full = false;

  function refuse(name, error, file) {
    if (++refused > MOST_REFUSALS) return;
    const quoted = /^[\w.-]+$/.test(file?.name ?? "") ? file.name : "FILE";
    const note = h(
      "div.notice.stack.tight",
      { role: "alert" },
      h(
        "p",
        h("b", name),
        ": ",
        sentence(error.message),
        error.code === "needs_command" && [" This command does: ", h("code", `likewire ${command} ${quoted}`)],
      ),
    );
    const readAs = (event) => {
      note.remove();
      batch((models) => takeFile(file, models, event.target.value), false);
    };
    if (error.code === "unknown_encoding") {
      const options = Object.entries(ENCODINGS).map(([value, label]) => h("option", { value }, label));
      note.append(
        h("select", { "aria-label": `Encoding of ${name}`, onchange: readAs }, h("option", "Read it as…"), options),
      );
    }
    refusals.append(note);
  }

  async function tryTake(found, models, file) {
    const model = await models.forText(found.text, draft.chosenLanguage);
    if (!model) {
      setAsideCount.textContent = setAsideNote(++setAside);
      refuse(found.title, new Error("it is in another language"), file);
      return false;
    }
    try {
      take(found, model);
      return true;
    } catch (error) {
      refuse(found.title, error, file);
      full = error.code === "needs_command";
      return false;
    }
  }

  async function takeFile(file, models, encoding) {
    progress.textContent = `Reading ${file.name}…`;
    await pause(0);
    try {
      if (isOpml(file)) {
        if (!takeOpml) throw new Error("it lists web feeds: import it under “Web feeds”");
        return await takeOpml(file);
      }
      for (const [place, found] of (await readFile(file, encoding)).entries()) {
        if (place % TAKEN_AT_ONCE === TAKEN_AT_ONCE - 1) await pause(0);
        if (!full) await tryTake(found, models, file);
      }
    } catch (error) {
      refuse(file.name, error, file);
    }
  }

  function batch(work, fresh = true) {
    if (!running.size) {
      if (fresh) {
        fill(refusals);
        fill(setAsideCount);
        setAside = 0;
      }
      refused = 0;
      full = false;
    }
    const done = run(work).finally(() => {
      running.delete(done);
      changed();
    });
    running.add(done);
    typed();
    return done;
  }

  async function run(work) {
    progress.textContent = "Fetching the model…";
    try {
      await work(await session.models());
    } catch (error) {
      refused++;
      refusals.append(failure(error));
    }
    progress.textContent =
      refused > MOST_REFUSALS ? `${counted(refused - MOST_REFUSALS, "more document")} could not be added.` : "";
  }

  const takeFiles = (files) =>
    batch(async (models) => {
      for (const file of await files) if (!full) await takeFile(file, models);
    });

  const chooser = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "Documents" });
  chooser.addEventListener("change", () => {
    takeFiles([...chooser.files]);
    chooser.value = "";
  });

  // Some browsers send what is typed to a spelling service.
  const pasted = h("textarea", {
    rows: 3,
    placeholder: "Or paste some text",
    "aria-label": "Text",
    spellcheck: "false",
    autocomplete: "off",
  });
  async function takeText() {
    const text = pasted.value.trim();
    if (!text) return pasted.focus();
    const title = shortened(oneLine(text.split("\n", 1)[0]), TITLE_CHARACTERS);
    return batch(async (models) => {
      if (await tryTake({ title, text }, models)) setText("");
    });
  }
  const addText = action("", "Add text", takeText);
  function showNextStep() {
    addText.classList.toggle("primary", pasted.value !== "");
    typed();
  }
  pasted.addEventListener("input", showNextStep);
  function setText(text) {
    pasted.value = text;
    showNextStep();
  }

  const element = h(
    "div.stack",
    h(
      "div.drop",
      h("button", { type: "button", onclick: () => chooser.click() }, "Choose files"),
      h("p.hint", "or drop them here", h("br"), "PDF, DOCX, text, web pages, mail, tables, reference exports and more"),
      chooser,
    ),
    pasted,
    h("div", addText),
    progress,
    setAsideCount,
    refusals,
  );
  for (const type of ["dragover", "dragleave", "drop"]) {
    const follow = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      element.classList.toggle("dragging", type === "dragover");
      if (type === "drop") takeFiles(droppedFiles(event.dataTransfer));
    };
    addEventListener(type, follow, { signal });
  }
  session.model().catch(() => {}); // prefetched; a failure shows when the model is needed
  return {
    element,
    get pending() {
      return running.size > 0 || pasted.value.trim() !== "";
    },
    async settle() {
      if (!this.pending) return;
      const before = running.size ? refused : 0;
      if (pasted.value.trim()) takeText();
      while (running.size) await Promise.all(running);
      if (refused === before) return;
      refusals.scrollIntoView({ block: "nearest" });
      throw new Error("not everything could be added: see why, and then press again");
    },
  };
}
