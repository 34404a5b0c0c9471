// Calls to the server, and the queue that saves edits in order.

import { request } from "../shared/request.js";

const SECONDS_TO_SAVE = 15;

export async function call(route, parameters = {}, options = {}) {
  return JSON.parse(await request(`api/${route}?${new URLSearchParams(parameters)}`, options));
}

/** Keys do not wait for the disk: edits queue here, and count as saved only once the server says so. */
export class Saver {
  pending = [];
  failure = null;
  #sending = null;
  #batch = null;

  /** `saved` is the version and the progress that are on disk. */
  constructor(place, saved, onChange) {
    Object.assign(this, { place, saved, onChange });
  }

  /** Whether the server will never take what is pending. */
  get isRefused() {
    return [409, 422].includes(this.failure?.status);
  }

  add(edit) {
    this.pending.push(edit);
    this.flush();
  }

  /** Send all that is pending. Resolves to whether it was saved. */
  async flush() {
    while (this.pending.length) {
      this.#sending ??= this.#send().finally(() => (this.#sending = null));
      if (!(await this.#sending)) return false;
    }
    return true;
  }

  async #send() {
    this.failure = null;
    this.onChange();
    // A batch that failed is sent again unchanged, so that the server knows it if only its reply was lost.
    this.#batch ??= { version: this.saved.version, edits: [...this.pending] };
    try {
      this.saved = await call("document", this.place, { body: this.#batch, seconds: SECONDS_TO_SAVE });
      this.pending.splice(0, this.#batch.edits.length);
      this.#batch = null;
    } catch (error) {
      this.failure = error;
    }
    this.onChange();
    return !this.failure;
  }
}
