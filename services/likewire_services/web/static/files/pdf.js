// PDF, through pdf.js. It parses in a worker, so a hard file does not freeze the page.

import { InputError } from "../encoder/errors.js";
import { TEXT_CHARACTERS } from "../encoder/limits.js";
import { getDocument, OPS, PDFWorker, VerbosityLevel } from "../vendor/pdfjs/pdf.min.mjs";
import { damagedFile } from "./markup.js";
import { withWholeLetters, withWholeWords } from "./typesetting.js";

const VENDOR = new URL("../vendor/pdfjs/", import.meta.url).href;
const WORKER = `${VENDOR}pdf.worker.min.mjs`;
const STAMP_CHARACTERS = 60; // a scanner's name or a page number, printed over the picture of a page
const PICTURES = [OPS.paintImageXObject, OPS.paintImageMaskXObject, OPS.paintInlineImageXObject];
const NO_TITLE = /^(untitled.*|microsoft word - .*|.*\.(docx?|dvi|tex|pdf|indd|qxd|odt|rtf))$/i;
const STALLED_MS = 60_000; // on one page

// The page's policy lets no string name a script, so pdf.js cannot start its worker itself.
const policy = globalThis.trustedTypes?.createPolicy("pdf-worker", { createScriptURL: () => WORKER });

async function pageText(page) {
  const pieces = [];
  // Safari cannot iterate a stream, as getTextContent does.
  const reader = page.streamTextContent().getReader();
  for (let read; !(read = await reader.read()).done;) {
    for (const { str, hasEOL } of read.value.items) pieces.push(str, hasEOL ? "\n" : "");
  }
  return withWholeLetters(pieces.join("")).trim();
}

const hasPicture = async (page) => (await page.getOperatorList()).fnArray.some((each) => PICTURES.includes(each));

async function contentOf(pdf, progressed) {
  const pages = [];
  let characters = 0;
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    pages.push({ page, text: await pageText(page) });
    TEXT_CHARACTERS.check((characters += pages.at(-1).text.length));
    progressed();
  }
  const written = pages.filter(({ text }) => text);
  const stamped = written.every(({ text }) => text.length <= STAMP_CHARACTERS);
  if (stamped && (!written.length || (await hasPicture(written[0].page)))) {
    throw new InputError("it is scanned or blank, with no text layer: run OCR on it first", "scanned_file");
  }
  const { Title: named } = (await pdf.getMetadata()).info;
  const title = typeof named === "string" && !NO_TITLE.test(named.trim()) ? named : "";
  return { title, text: withWholeWords(written.map(({ text }) => text).join("\n\n")) };
}

export async function readPdf(data) {
  const port = new Worker(policy?.createScriptURL("") ?? WORKER, { type: "module" });
  const verbosity = VerbosityLevel.ERRORS;
  const options = { verbosity, cMapUrl: `${VENDOR}cmaps/`, useWasm: false, disableFontFace: true };
  let timer;
  try {
    return await new Promise((resolve, reject) => {
      const progressed = () => {
        clearTimeout(timer);
        timer = setTimeout(() => reject(new InputError("it takes this browser too long", "needs_command")), STALLED_MS);
      };
      progressed();
      port.onerror = () => reject(new InputError("the reader of PDFs could not be fetched: try again", "unreadable_file"));
      const opening = getDocument({ data, worker: new PDFWorker({ port, verbosity }), ...options });
      opening.promise.then((pdf) => contentOf(pdf, progressed)).then(resolve, reject);
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error.name === "PasswordException") throw new InputError("it needs a password to open", "locked_file");
    throw damagedFile("it does not open as a PDF");
  } finally {
    clearTimeout(timer);
    port.terminate();
  }
}
