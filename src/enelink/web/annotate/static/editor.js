// What each key does to the open document.

import { byId } from "./dom.js";
import { articleChoice, choicesFor, drawChoices, drawCurrent, typeChoices } from "./panel.js";
import { call } from "./server.js";
import { NIL, describeLink, isNil, sameLink } from "./work.js";

const PROMPTS = {
  search: "Search the knowledge base  ( / )",
  type: "A type's name, in English or Japanese",
  section: "The section's heading; leave it empty for none",
};

export class Editor {
  #query = byId("query");
  #mode = "search";
  #search = null;

  /** `onLeave` is called when Enter is pressed with nothing left to answer. */
  constructor(work, view, onLeave) {
    Object.assign(this, { work, view, onLeave, lastAnswered: null });
    view.draw(work);
    this.go(work.nextOpen() ?? work.mentions.find((mention) => mention.problem) ?? work.mentions[0]);
  }

  get current() {
    return this.work.byId.get(this.currentId);
  }

  say(textContent, className = "problem") {
    Object.assign(byId("notice"), { textContent, className });
  }

  go(mention) {
    this.currentId = mention?.id;
    this.#mode = "search";
    this.#search = null;
    Object.assign(this.#query, { value: "", placeholder: PROMPTS.search }).blur();
    this.say("");
    drawCurrent(this.work, mention);
    this.#offer(choicesFor(this.work, mention));
    this.view.mark(mention);
  }

  /** Clicking again where mentions nest goes outwards. */
  goToOneOf(ids) {
    this.go(this.work.byId.get(ids[(ids.indexOf(this.currentId) + 1) % ids.length]));
  }

  step(by) {
    const at = this.work.mentions.indexOf(this.current);
    const ahead = by > 0 ? this.work.mentions.slice(at + 1) : this.work.mentions.slice(0, at).reverse();
    this.go(ahead.find((mention) => !this.work.isExcluded(mention)) ?? this.current);
  }

  #offer({ choices, selected }, moved = false) {
    Object.assign(this, { choices, selected, moved });
    drawChoices(this.work, choices, selected, (choice) => this.pick(choice));
  }

  highlight(by) {
    const selected = Math.max(0, Math.min(this.choices.length - 1, this.selected + by));
    this.#offer({ choices: this.choices, selected }, true);
  }

  /** Nothing more is taken while a save has failed, so that no more work is at risk. */
  #change(changes) {
    if (this.work.saver.failure) return false;
    this.work.change(changes);
    this.view.update();
    return true;
  }

  /** A type that was only proposed goes with the proposed article, so another article brings its own. */
  #typeWith(mention, link) {
    const own = this.work.articles.get(link.title)?.type;
    const isOverruled = !mention.stored && link.title !== mention.suggestion.title;
    return isOverruled && this.work.types.get(own)?.excluded === false ? own : mention.type;
  }

  pick(choice) {
    const mention = this.current;
    if (!mention || !choice) return;
    if (choice.refusal) return this.say(choice.refusal);
    if (choice.remove) return this.remove();
    if (!choice.link) return this.#reshape({ type: choice.type });
    if (this.work.isExcluded(mention)) return this.say(`${mention.type} is never linked. T changes the type.`);
    const type = choice.type ?? this.#typeWith(mention, choice.link);
    if (!this.#change([[mention, { ...mention, link: choice.link, type, problem: null }]])) return;
    this.lastAnswered = mention.id;
    this.go(this.work.nextOpen(mention) ?? this.current);
  }

  accept() {
    if (!this.moved && !(this.current && this.work.isOpen(this.current))) {
      const next = this.work.nextOpen(this.current);
      return next ? this.go(next) : this.onLeave();
    }
    if (this.selected < 0) return this.say("Nothing is proposed: pick a number, search, or mark it NIL.");
    this.pick(this.choices[this.selected]);
  }

  markNil() {
    this.pick({ link: NIL });
  }

  /** Spread the current mention's answer, or the one just given if this one is still open. */
  spread(overwrite) {
    const { work } = this;
    const source = this.current?.link ? this.current : work.byId.get(this.lastAnswered);
    if (!source?.link) return this.say("Answer a mention first. A then gives its answer to the same string.");
    const text = work.textOf(source);
    const differs = (m) => !m.link || (overwrite && !(sameLink(m.link, source.link) && m.link.section === source.link.section));
    const others = work.mentions.filter((m) => differs(m) && !work.isExcluded(m) && work.textOf(m) === text);
    // A span that is only proposed has only a proposed type, so the person's type goes with the link.
    const answered = (m) => ({ ...m, link: source.link, type: m.stored ? m.type : source.type, problem: source.problem });
    if (others.length && !this.#change(others.map((m) => [m, answered(m)]))) return;
    this.go(work.isOpen(this.current) ? this.current : (work.nextOpen(this.current) ?? this.current));
    this.say(`${text} → ${describeLink(source.link)}: ${others.length} more`, "");
  }

  undo() {
    const step = !this.work.saver.failure && this.work.undo();
    if (!step) return;
    this.view.update();
    const [before, after] = step[0];
    this.go(after ?? this.work.nextOpen(before) ?? this.work.mentions[0]);
  }

  remove() {
    const mention = this.current;
    if (mention?.referred) return this.say("A note or a relation refers to this mention, so it cannot be deleted here.");
    if (mention && this.#change([[mention, null]])) this.go(this.work.nextOpen(mention) ?? this.work.mentions[0]);
  }

  #isFree({ start, end }) {
    const taken = this.work.mentions.some((mention) => mention.start === start && mention.end === end);
    if (taken) this.say("There is a mention with that span already.");
    return !taken;
  }

  async #suggest({ start, end, type }) {
    const { suggestion, articles } = await call("suggestion", { ...this.work.saver.place, start, end, type });
    this.work.learn(articles);
    return suggestion;
  }

  async add() {
    const span = this.view.selection();
    if (!span) return this.say("Select the mention's text first.");
    const suggestion = await this.#suggest({ ...span, type: "Entity" });
    if (this.view.work !== this.work || !this.#isFree(span)) return;
    const id = `T${this.work.nextNumber++}`;
    const mention = { id, ...span, fragments: [[span.start, span.end]], type: suggestion.type ?? "Entity", link: null, suggestion };
    if (!this.#change([[null, mention]])) return;
    this.go(this.work.byId.get(id));
    if (!suggestion.type) this.ask("type");
  }

  /** Change the current mention's span or type, and then ask what the linker makes of it now. */
  async #reshape(fields) {
    if (!this.#change([[this.current, { ...this.current, ...fields, suggestion: null }]])) return;
    const mention = this.current;
    this.go(mention);
    mention.suggestion = await this.#suggest(mention);
    const isUntouched = this.view.work === this.work && this.current === mention && !this.moved;
    if (isUntouched && document.activeElement !== this.#query) this.go(mention);
  }

  resize(span = this.view.selection()) {
    if (!span) return this.say("Select the mention's new text first.");
    const fits = 0 <= span.start && span.start < span.end && span.end <= this.work.characters.length;
    if (this.current && fits && this.#isFree(span)) return this.#reshape({ ...span, fragments: [[span.start, span.end]] });
  }

  nudge(start, end) {
    return this.current && this.resize({ start: this.current.start + start, end: this.current.end + end });
  }

  /** Put the cursor in the box, to search, to name a type, or to name a section of the highlighted article. */
  ask(mode) {
    if (!this.current) return;
    this.article = this.choices[this.selected]?.link;
    if (mode === "section" && (!this.article || isNil(this.article))) return this.say("Highlight an article first, with ↑ and ↓.");
    this.#mode = mode;
    Object.assign(this.#query, { value: "", placeholder: PROMPTS[mode] }).focus();
    return this.typed();
  }

  async typed() {
    const query = this.#query.value.trim();
    this.#search = null;
    this.say("");
    if (this.#mode === "type") return this.#offer({ choices: typeChoices(this.work, query), selected: 0 }, true);
    if (this.#mode === "section") {
      const link = { ...this.article, section: query.replace(/^#+/, "") || null };
      return this.#offer({ choices: [{ label: describeLink(link), link }], selected: 0 }, true);
    }
    if (!query) return this.#offer(choicesFor(this.work, this.current));
    const search = (this.#search = call("search", { query }));
    const articles = await search;
    if (search !== this.#search || this.view.work !== this.work) return;
    this.work.learn(articles);
    this.#offer({ choices: articles.map(articleChoice), selected: 0 }, true);
    if (!articles.length) this.say("No article has that name.");
  }

  /** Enter in the box takes the highlighted result of what is typed now, not of an earlier search. */
  async submit() {
    const search = this.#search;
    if (search) await search;
    if (search === this.#search) return this.pick(this.choices[this.selected]);
  }
}
