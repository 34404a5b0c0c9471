// The list of documents, with each one's progress.

import { byId, element, fill } from "./dom.js";

export class DocumentList {
  #finished = new Set();

  constructor(names, onPick) {
    this.names = names;
    const row = (name) => element("button", { title: name, onclick: () => onPick(name) }, element("span", {}, name), element("small"));
    this.rows = new Map(names.map((name) => [name, row(name)]));
    fill(byId("documents"), this.rows.values());
  }

  /** `open` is null where it is not known until the document is opened. */
  show({ name, answered, open }) {
    const row = this.rows.get(name);
    const isFinished = open === 0 && answered > 0;
    row.lastChild.textContent = open === null ? answered || "" : `${answered}/${answered + open}`;
    row.classList.toggle("finished", isFinished);
    this.#finished[isFinished ? "add" : "delete"](name);
    byId("finished").textContent = `${this.#finished.size} of ${this.names.length} done`;
  }

  select(name) {
    this.rows.get(this.current)?.removeAttribute("aria-current");
    this.current = name;
    this.rows.get(name).setAttribute("aria-current", "page");
    this.rows.get(name).scrollIntoView({ block: "nearest" });
  }

  neighbour(by) {
    return this.names[this.names.indexOf(this.current) + by];
  }

  nextUnfinished() {
    const at = this.names.indexOf(this.current);
    return [...this.names.slice(at + 1), ...this.names.slice(0, at)].find((name) => !this.#finished.has(name));
  }
}
