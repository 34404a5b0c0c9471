// One person's work on one document: its mentions, their states, and the history for undoing.

export const NIL = Object.freeze({ title: null, page_id: null, qid: null, section: null });
export const isNil = (link) => link.title === null && link.page_id === null && link.qid === null;
export const sameLink = (a, b) => (a.page_id && b.page_id ? a.page_id === b.page_id : a.title === b.title && isNil(a) === isNil(b));

export function describeLink(link) {
  if (isNil(link)) return "NIL";
  return (link.title ?? link.qid ?? `page ${link.page_id}`) + (link.section ? ` § ${link.section}` : "");
}

/** What the server must do for changes, each a [before, after] pair of mentions with null for none. */
function editFor(changes, undoing) {
  const edit = { put: [], remove: [], dismiss: [], recall: [] };
  for (const [before, after] of changes) {
    if (after?.stored) edit.put.push({ id: after.id, type: after.type, fragments: after.fragments, link: after.link });
    else if (before?.stored) edit.remove.push(before.id);
    if (!after && !undoing) edit.dismiss.push([before.start, before.end]);
    if (!before) edit.recall.push([after.start, after.end]);
  }
  return edit;
}

export class Work {
  #history = [];

  constructor(record, types, blind, saver) {
    // Offsets count code points, and JavaScript's strings do not.
    this.characters = Array.from(record.text);
    this.types = new Map(Object.entries({ ...types, ...record.types }));
    this.articles = new Map();
    this.byId = new Map(record.mentions.map((mention) => [mention.id, mention]));
    Object.assign(this, { blind, saver, nextNumber: record.next_number });
    this.learn(record.articles);
    this.#order();
  }

  #order() {
    this.mentions = [...this.byId.values()].sort((a, b) => a.start - b.start || b.end - a.end);
  }

  learn(articles) {
    for (const article of articles) this.articles.set(article.title, article);
  }

  textOf = (mention) => this.characters.slice(mention.start, mention.end).join("");
  colourOf = (type) => this.types.get(type)?.colour;
  isExcluded = (mention) => Boolean(this.types.get(mention.type)?.excluded);
  isOpen = (mention) => !mention.link && !this.isExcluded(mention);

  stateOf(mention) {
    if (mention.link) return isNil(mention.link) ? "nil" : "linked";
    if (this.isExcluded(mention)) return "excluded";
    if (mention.opinions) return "disputed";
    return this.blind ? "open" : "proposed";
  }

  progress() {
    const wanted = this.mentions.filter((mention) => !this.isExcluded(mention));
    const open = wanted.filter(this.isOpen).length;
    return { answered: wanted.length - open, open };
  }

  /** The first open mention after one, going round to the top. */
  nextOpen(from) {
    const after = from ? this.mentions.filter((m) => m.start > from.start || (m.start === from.start && m.end < from.end)) : [];
    return after.find(this.isOpen) ?? this.mentions.find(this.isOpen);
  }

  /** Make changes as one step. Whatever a person has touched is stored; a bare proposal never is. */
  change(changes) {
    const step = changes.map(([before, after]) => [before, after && { ...after, stored: true }]);
    this.#history.push(step);
    this.#apply(step, false);
  }

  undo() {
    const step = this.#history.pop();
    return step && this.#apply(step.map(([before, after]) => [after, before]), true);
  }

  #apply(step, undoing) {
    for (const [before, after] of step) {
      if (after) this.byId.set(after.id, after);
      else this.byId.delete(before.id);
    }
    this.#order();
    this.saver.add(editFor(step, undoing));
    return step;
  }
}
