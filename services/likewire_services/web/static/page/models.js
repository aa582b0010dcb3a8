// A space's models, one for each of its languages, and which of them a text is for.

export class SpaceModels {
  #ids;
  #load;
  #detect;

  /** `items` are as `GET /v1/languages` gives them. A lone one's language need not be known. `load(id)` gives a model. */
  static async of(items, load) {
    const models = new SpaceModels();
    models.#ids = new Map(items.map(({ language, model }) => [language, model]));
    models.#load = load;
    if (models.several) models.#detect = (await import("./detection.js")).detectedLanguage;
    return models;
  }

  /** The active model's comes first. */
  get languages() {
    return [...this.#ids.keys()];
  }

  get several() {
    return this.#ids.size > 1;
  }

  /** `chosen` is what the user says that it is in, if anything. Null if it is surely in a language that the space lacks. */
  languageOf(text, chosen) {
    if (!this.several) return this.languages[0];
    return this.#ids.has(chosen) ? chosen : this.#detect(text, this.languages);
  }

  /** The active model, if the space has none of that language. */
  ofLanguage(language) {
    return this.#load(this.#ids.get(language) ?? this.#ids.get(this.languages[0]));
  }

  /** Null for a text that is set aside. */
  async forText(text, chosen) {
    const language = this.languageOf(text, chosen);
    return language === null ? null : this.ofLanguage(language);
  }
}
