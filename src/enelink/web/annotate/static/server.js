// Calls to the server, and the queue that saves edits in order.

export async function call(route, parameters = {}, body = undefined) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, post);
  } catch {
    throw new Error("the server cannot be reached");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({ detail: `the server answered ${response.status}` }));
  throw Object.assign(new Error(detail), { refused: response.status === 409 || response.status === 422 });
}

/** Keys do not wait for the disk: edits queue here, and count as saved only once the server says so. */
export class Saver {
  pending = [];
  failure = null;
  #sending = null;

  constructor(place, version, onChange) {
    Object.assign(this, { place, version, onChange });
  }

  add(edit) {
    this.pending.push(edit);
    this.flush();
  }

  /** Send all that is pending. Resolves to whether it was saved. */
  flush() {
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #send() {
    this.failure = null;
    while (this.pending.length && !this.failure) {
      this.onChange();
      const edits = [...this.pending];
      try {
        this.version = (await call("document", this.place, { version: this.version, edits })).version;
        this.pending.splice(0, edits.length);
      } catch (error) {
        this.failure = error;
      }
    }
    this.onChange();
    return !this.failure;
  }
}
