// The list of documents with each one's progress, and the team's.

import { byId, element, fill } from "../shared/dom.js";
import { say } from "../shared/language.js";

export class DocumentList {
  #progress = new Map();
  #finished = new Set();

  constructor(names, onPick) {
    this.names = names;
    const row = (name) => element("button", { title: name, onclick: () => onPick(name) }, element("span", {}, name), element("small"));
    this.rows = new Map(names.map((name) => [name, row(name)]));
    fill(byId("documents"), this.rows.values());
  }

  knows(name) {
    return this.#progress.has(name);
  }

  /** Show a document's progress as it is on disk. `open` is null where it is not known until the document is opened. */
  show(name, progress) {
    const { answered, open, finished, disputes } = progress;
    const row = this.rows.get(name);
    if (!row) return;
    row.lastChild.textContent = open === null ? answered || "" : `${answered}/${answered + open}`;
    row.className = finished ? "finished" : disputes ? "disputed" : "";
    this.#progress.set(name, progress);
    this.#finished[finished ? "add" : "delete"](name);
    byId("finished").textContent = say("{count} of {total} done", { count: this.#finished.size, total: this.names.length });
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

  /** The first unfinished document after the current one, going round. Those with disputes come first. */
  nextUnfinished() {
    const at = this.names.indexOf(this.current);
    const inTurn = [...this.names.slice(at + 1), ...this.names.slice(0, Math.max(at, 0))];
    const unfinished = inTurn.filter((name) => !this.#finished.has(name) && !this.#progress.get(name)?.unreadable);
    return unfinished.find((name) => this.#progress.get(name)?.disputes) ?? unfinished[0];
  }
}

export function drawTeam({ people, disputes }, total) {
  const row = ({ person, finished, answered }) =>
    element("p", {}, element("b", {}, person), say("{finished} of {total} done, {answered} answered", { finished, total, answered }));
  fill(byId("people"), [...people.map(row), element("p", {}, say("Open disputes: {disputes}", { disputes }))]);
}
