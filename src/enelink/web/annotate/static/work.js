// One person's work on one document: its mentions, their states, and the history for undoing.
// A mention's `state` is the server's: not reached, confirmed, changed or removed.

import { Characters } from "./characters.js";

export const UNTYPED = "Entity";
export const NIL = Object.freeze({ title: null, page_id: null, qid: null, section: null });
export const isNil = (link) => link.title === null && link.page_id === null && link.qid === null;
export const isReached = (mention) => mention.state !== "not reached";
export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
export const sameAnswer = (a, b) => sameArticle(a, b) && a.section === b.section;

export function sameArticle(a, b) {
  const shared = ["title", "page_id", "qid"].filter((field) => a[field] !== null && b[field] !== null);
  return shared.length ? shared.every((field) => a[field] === b[field]) : isNil(a) && isNil(b);
}

export function describeLink(link) {
  if (isNil(link)) return "NIL";
  return (link.title ?? link.qid ?? `#${link.page_id}`) + (link.section ? ` § ${link.section}` : "");
}

/** What the server must do for changes, each a [before, after] pair of mentions with null for none. */
function editFor(changes) {
  const edit = { put: [], remove: [], reset: [], reopen: [] };
  for (const [before, after] of changes) {
    if (!after || after.state === "removed") edit.remove.push((after ?? before).id);
    else if (isReached(after)) edit.put.push({ id: after.id, type: after.type, fragments: after.fragments, link: after.link });
    else edit.reset.push(after.id);
    if (after?.disputed && after.contradicted) edit.reopen.push(after.id);
  }
  return edit;
}

export class Work {
  #history = [];

  /** `isPlain` says that the document came with no mentions, so that finding them is part of the task. */
  constructor(record, project, isSettling, saver) {
    this.text = new Characters(record.text);
    this.types = new Map(Object.entries({ ...project.types, ...record.types }));
    this.articles = new Map();
    // A settled mention is disputed again once somebody has contradicted it.
    const wasSettled = (mention) => isReached(mention) && (mention.link || mention.state === "removed" || !mention.people_differ || this.isExcluded(mention));
    const mentions = record.mentions.map((mention) => ({ ...mention, contradicted: mention.disputed && Boolean(wasSettled(mention)) }));
    this.byId = new Map(mentions.map((mention) => [mention.id, mention]));
    this.rejected = record.rejected.map(([start, end]) => ({ start, end }));
    Object.assign(this, { isBlind: project.blind, isPlain: record.plain, isSettling, saver, nextNumber: record.next_number });
    this.learn(record.articles);
    this.#order();
  }

  #order() {
    this.mentions = [...this.byId.values()].sort((a, b) => a.start - b.start || b.end - a.end);
  }

  learn(articles) {
    for (const article of articles) this.articles.set(article.title, article);
  }

  textOf = (mention) => this.text.textOf(mention);
  colourOf = (type) => this.types.get(type)?.colour;
  isExcluded = (mention) => Boolean(this.types.get(mention.type)?.excluded);
  /** A link that came with the document waits for each annotator. Whoever settles takes what is agreed. */
  isAnswered = (mention) => Boolean(mention.link) && !mention.disputed && (isReached(mention) || this.isSettling);
  isOpen = (mention) => mention.disputed || !(this.isAnswered(mention) || this.isExcluded(mention));

  /** How a mention is drawn and described. */
  lookOf(mention) {
    if (mention.disputed) return "disputed";
    if (this.isExcluded(mention)) return "excluded";
    if (this.isAnswered(mention)) return isNil(mention.link) ? "nil" : "linked";
    if (mention.link) return "imported";
    return this.isBlind || isReached(mention) ? "open" : "proposed";
  }

  progress() {
    const wanted = this.mentions.filter((mention) => mention.disputed || !this.isExcluded(mention));
    const open = wanted.filter(this.isOpen).length;
    return { answered: wanted.length - open, open };
  }

  /** The first open mention after one, going round to the top. Disputes come before all else. */
  nextOpen(from) {
    const after = from ? this.mentions.filter((m) => m.start > from.start || (m.start === from.start && m.end <= from.end && m.id !== from.id)) : [];
    const inTurn = [...after, ...this.mentions];
    return inTurn.find((mention) => mention.disputed) ?? inTurn.find(this.isOpen);
  }

  /** A mention at a span, not yet part of the work. */
  newMention({ start, end }, type, suggestion) {
    return { id: `T${this.nextNumber++}`, start, end, fragments: [[start, end]], type, offered_type: type, link: null, suggestion };
  }

  /** The occurrences of a mention's string that have no mention, apart from those that the person took away. */
  unmarkedLike(mention) {
    if (!this.isPlain || this.isSettling) return [];
    const changes = this.#history.flat();
    const taken = [...this.mentions, ...this.rejected, ...changes.flatMap(([before, after]) => (before && !after ? [before] : []))];
    const found = [];
    for (const span of this.text.occurrencesOf(mention)) {
      const isFree = !taken.some((other) => overlap(other, span)) && !(found.length && overlap(found.at(-1), span));
      if (isFree && this.text.isWholeWords(span)) found.push(span);
    }
    return found;
  }

  /** A mention as it is once the person has touched it. The server tells "confirmed" from "changed". */
  #decided(mention) {
    const link = this.isExcluded(mention) ? null : mention.link;
    const disputed = Boolean(mention.people_differ) && !link && !this.isExcluded(mention);
    return { ...mention, state: "changed", link, problem: link && mention.problem, disputed, contradicted: false };
  }

  /** Make changes as one step, and save it. */
  change(changes) {
    const step = changes.map(([before, after]) => [before, after && this.#decided(after)]);
    this.#history.push(step);
    this.#apply(step);
  }

  undo() {
    const step = this.#history.pop();
    return step && this.#apply(step.map(([before, after]) => [after, before]));
  }

  #apply(step) {
    for (const [before, after] of step) {
      if (after) this.byId.set(after.id, after);
      else this.byId.delete(before.id);
    }
    this.#order();
    this.saver.add(editFor(step));
    return step;
  }
}
