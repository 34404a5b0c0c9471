// What each key does to the open document.

import { byId } from "../shared/dom.js";
import { say, typeName } from "../shared/language.js";
import { sameString, typeFrom, typeWith } from "./answering.js";
import { articleChoice, choicesFor, drawChoices, drawCurrent, drawSameString, typeChoices } from "./panel.js";
import { call } from "./server.js";
import { NIL, UNTYPED, describeLink, isNil, overlap, sameSpan } from "./work.js";

const PROMPTS = {
  search: say("Search the knowledge base  ( / )"),
  type: say("A type's name, in English or Japanese"),
  section: say("The section's heading; leave it empty for none"),
};

export class Editor {
  #query = byId("query");
  #mode = "search";
  #search = null;
  // The mention that the cursor has just left by answering it.
  #justAnswered = null;

  /** `onLeave` is called when Enter is pressed with nothing left to answer. */
  constructor(work, view, onLeave) {
    Object.assign(this, { work, view, onLeave });
    view.draw(work);
    this.go(work.nextOpen() ?? work.mentions.find((mention) => mention.problem) ?? work.mentions[0]);
  }

  get current() {
    return this.work.byId.get(this.currentId);
  }

  notify(textContent, className = "problem") {
    Object.assign(byId("notice"), { textContent, className });
  }

  go(mention, justAnswered = null) {
    this.currentId = mention?.id;
    this.#justAnswered = justAnswered;
    this.#mode = "search";
    this.#search = null;
    Object.assign(this.#query, { value: "", placeholder: PROMPTS.search }).blur();
    byId("cancel").hidden = true;
    this.notify("");
    drawCurrent(this.work, mention);
    const source = this.#answerToSpread();
    const { mentions = [], spans = [] } = source ? sameString(this.work, source, false) : {};
    drawSameString(this.work, source, mentions.length + spans.length);
    this.#offer(choicesFor(this.work, mention));
    this.view.mark(mention);
  }

  cancel() {
    this.go(this.current, this.#justAnswered);
  }

  /** Clicking again where mentions nest goes outwards. */
  goToOneOf(ids) {
    this.go(this.work.byId.get(ids[(ids.indexOf(this.currentId) + 1) % ids.length]));
  }

  step(by) {
    const at = this.work.mentions.indexOf(this.current);
    const ahead = by > 0 ? this.work.mentions.slice(at + 1) : this.work.mentions.slice(0, at).reverse();
    this.go(ahead.find((mention) => mention.opinions || !this.work.isExcluded(mention)) ?? this.current);
  }

  #offer({ choices, selected }, isHighlightMoved = false) {
    Object.assign(this, { choices, selected, isHighlightMoved });
    drawChoices(this.work, choices, selected, (choice) => this.pick(choice, { stay: true }));
  }

  highlight(by) {
    const selected = Math.max(0, Math.min(this.choices.length - 1, this.selected + by));
    this.#offer({ choices: this.choices, selected }, true);
  }

  /** Nothing more is taken while a save has failed, so that no more work is at risk. A key tries it again. */
  #isBlocked() {
    const { saver } = this.work;
    if (!saver.failure) return false;
    this.notify(say("That was not taken, because earlier changes were not saved."));
    if (!saver.isRefused) saver.flush();
    return true;
  }

  #change(changes) {
    if (this.#isBlocked()) return false;
    this.work.change(changes);
    this.view.update();
    return true;
  }

  /** A key goes on to the next open mention. A click stays, so that the buttons then act on what was clicked. */
  pick(choice, { stay = false } = {}) {
    const { work, current: mention } = this;
    if (!mention || !choice) return;
    if (choice.refusal) return this.notify(choice.refusal);
    if (choice.remove) return this.remove();
    const isOpinion = this.#mode !== "type" && choice.type;
    if (!choice.link && !(isOpinion && work.isExcluded(choice))) return this.#reshape({ type: choice.type, typedByHand: true });
    if (!choice.type && work.isExcluded(mention)) return this.notify(say("{type} is never linked. T changes the type.", { type: typeName(mention.type) }));
    const { link = null } = choice;
    const answered = { ...mention, link, type: choice.type ?? typeWith(work, mention, link), problem: link === mention.link ? mention.problem : null };
    if (!this.#change([[mention, answered]])) return;
    this.go((!stay && work.nextOpen(mention)) || this.current, mention.id);
  }

  accept() {
    if (!this.isHighlightMoved && !(this.current && this.work.isOpen(this.current))) {
      const next = this.work.nextOpen(this.current);
      return next ? this.go(next) : this.#isBlocked() || this.onLeave();
    }
    if (this.selected < 0) return this.notify(say("Nothing is proposed: pick a number, search, or mark it NIL."));
    return this.pick(this.choices[this.selected]);
  }

  markNil(options) {
    this.pick({ link: NIL }, options);
  }

  #answerToSpread() {
    return [this.current, this.work.byId.get(this.#justAnswered)].find((m) => m && this.work.isAnswered(m) && !this.work.isExcluded(m));
  }

  /** Give the answer that the panel names to the other occurrences of its string. */
  spread(replacing) {
    const { work } = this;
    const source = this.#answerToSpread();
    if (!source) return this.notify(say("Answer a mention first. A then gives its answer to the same string."));
    const { mentions, spans } = sameString(work, source, replacing);
    const answered = (m) => ({ ...m, link: source.link, type: typeFrom(work, source, m), problem: source.problem });
    const added = spans.map((span) => work.newMention(span, source.type, source.suggestion));
    const changes = [...mentions.map((m) => [m, answered(m)]), ...added.map((m) => [null, answered(m)])];
    if (changes.length && !this.#change(changes)) return;
    this.go(work.isOpen(this.current) ? this.current : (work.nextOpen(this.current) ?? this.current), source.id);
    this.notify(say("{text} → {link}: {count} more", { text: work.textOf(source), link: describeLink(source.link), count: changes.length }), "");
  }

  undo() {
    const step = !this.#isBlocked() && this.work.undo();
    if (!step) return;
    this.view.update();
    const [before, after] = step[0];
    this.go(after ?? this.work.nextOpen(before) ?? this.work.mentions[0]);
  }

  remove() {
    const mention = this.current;
    if (mention?.referred) return this.notify(say("A note or a relation refers to this mention, so it cannot be deleted here."));
    if (mention && this.#change([[mention, null]])) this.go(this.work.nextOpen(mention) ?? this.work.mentions[0]);
  }

  #isFree(span) {
    const isTaken = this.work.mentions.some((mention) => sameSpan(mention, span));
    if (isTaken) this.notify(say("There is a mention with that span already."));
    return !isTaken;
  }

  async #suggest({ start, end, type }) {
    const { suggestion, articles } = await call("suggestion", { ...this.work.saver.place, start, end, type });
    this.work.learn(articles);
    return suggestion;
  }

  async add() {
    const span = this.view.selection();
    if (!span) return this.notify(say("Select the mention's text first."));
    const suggestion = await this.#suggest({ ...span, type: UNTYPED });
    if (this.view.work !== this.work || !this.#isFree(span)) return;
    const mention = this.work.newMention(span, suggestion.type ?? UNTYPED, suggestion);
    if (!this.#change([[null, mention]])) return;
    getSelection().removeAllRanges();
    this.go(this.work.byId.get(mention.id));
    if (!suggestion.type) this.ask("type");
  }

  /** Change the current mention's span or type, and then ask what the linker makes of it now. */
  async #reshape(fields) {
    if (!this.#change([[this.current, { ...this.current, ...fields, suggestion: null }]])) return;
    const mention = this.current;
    this.go(mention);
    mention.suggestion = await this.#suggest(mention);
    const isUntouched = this.view.work === this.work && this.current === mention && !this.isHighlightMoved;
    if (isUntouched && document.activeElement !== this.#query) this.go(mention);
  }

  #moveTo(span) {
    if (span.start < span.end && this.#isFree(span)) return this.#reshape({ ...span, fragments: [[span.start, span.end]] });
  }

  /** Fit the selection to the mention that it touches: the current one if it does, else the only one. */
  resize() {
    const span = this.view.selection();
    if (!span) return this.notify(say("Select the mention's new text first."));
    const touched = this.work.mentions.filter((mention) => overlap(mention, span));
    const mention = touched.includes(this.current) ? this.current : touched.length === 1 && touched[0];
    if (!mention) return this.notify(say("Select text that overlaps the mention to resize. M adds a new mention."));
    getSelection().removeAllRanges();
    this.go(mention);
    return this.#moveTo(span);
  }

  nudge(startBy, endBy) {
    const { current, work } = this;
    const span = current && { start: work.text.step(current.start, startBy), end: work.text.step(current.end, endBy) };
    return span && !sameSpan(span, current) && this.#moveTo(span);
  }

  /** Put the cursor in the box, to search, to name a type, or to name a section of the highlighted article. */
  ask(mode) {
    if (!this.current) return;
    this.article = this.choices[this.selected];
    const link = this.article?.link;
    if (mode === "section" && (!link || isNil(link))) return this.notify(say("Highlight an article first, with ↑ and ↓."));
    this.#mode = mode;
    Object.assign(this.#query, { value: (mode === "section" && link.section) || "", placeholder: PROMPTS[mode] }).focus();
    this.#query.select();
    return this.typed();
  }

  async typed() {
    const query = this.#query.value.trim();
    this.#search = null;
    this.notify("");
    byId("cancel").hidden = false;
    if (this.#mode === "type") return this.#offer({ choices: typeChoices(this.work, query), selected: 0 }, true);
    if (this.#mode === "section") {
      const link = { ...this.article.link, section: query.replace(/^#+/, "") || null };
      return this.#offer({ choices: [{ ...this.article, label: describeLink(link), link }], selected: 0 }, true);
    }
    if (!query) return this.#offer(choicesFor(this.work, this.current));
    const search = (this.#search = call("search", { query }));
    const articles = await search;
    if (search !== this.#search || this.view.work !== this.work) return;
    this.work.learn(articles);
    this.#offer({ choices: articles.map(articleChoice), selected: 0 }, true);
    if (!articles.length) this.notify(say("No article has that name."));
  }

  /** Enter in the box takes the highlighted result of what is typed now, not of an earlier search. */
  async submit() {
    const search = this.#search;
    if (search) await search;
    if (search === this.#search) return this.pick(this.choices[this.selected]);
  }
}
