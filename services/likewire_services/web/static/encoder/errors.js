/** Bad input. `code` is stable, and the same as the Python library gives. */
export class InputError extends Error {
  constructor(message, code = "invalid_input") {
    super(message);
    this.name = "InputError";
    this.code = code;
  }
}

export const damaged = (reason) => new InputError(`the model is damaged: ${reason}`, "damaged_model");
export const malformed = (reason) => new InputError(`the code is malformed: ${reason}`, "malformed_code");
