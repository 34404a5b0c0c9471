// The side panel: the current mention, and the choices for it.
// A choice has a label, and a `link`, a `type` or both that picking it gives the mention; or `remove`; or a `refusal`.

import { byId, coloured, element, fill } from "./dom.js";
import { NIL, describeLink, isNil, sameLink } from "./work.js";

const NIL_CHOICE = { label: "NIL", lead: "No article fits.", link: NIL, key: "N" };

export function articleChoice(article) {
  const { title, type, page_id, lead, url, disambiguation } = article;
  const refusal = disambiguation && `${title} is a disambiguation page: link one of the articles that it lists.`;
  return { label: title, badge: disambiguation ? "disambiguation" : type, lead, url, refusal, link: { ...NIL, title, page_id } };
}

function linkChoice(work, link) {
  const article = work.articles.get(link.title);
  return { ...(article && articleChoice(article)), label: describeLink(link), link };
}

function opinionChoice(work, { person, type, link }) {
  if (!type) return { label: "No mention here", note: person, remove: true };
  return { ...(link ? linkChoice(work, link) : { label: "Not answered" }), badge: type, type, note: person };
}

/** A mention's choices, and which of them Enter takes: its answer, else the proposal, else none (-1). */
export function choicesFor(work, mention) {
  if (!mention || work.isExcluded(mention)) return { choices: [], selected: -1 };
  const { candidates, title: proposed } = mention.suggestion ?? { candidates: [] };
  const opinions = (mention.opinions ?? []).map((opinion) => opinionChoice(work, opinion));
  const choices = [...opinions];
  for (const [title, confidence] of candidates) {
    const choice = work.articles.has(title) && articleChoice(work.articles.get(title));
    if (!choice || opinions.some(({ link }) => link && sameLink(link, choice.link))) continue;
    choices.push({ ...choice, note: confidence === null ? "" : `${Math.round(100 * confidence)}%` });
  }
  const find = (link) => choices.findIndex((choice) => choice.link && sameLink(choice.link, link));
  if (mention.link && !isNil(mention.link) && find(mention.link) < 0) choices.unshift(linkChoice(work, mention.link));
  choices.push(NIL_CHOICE);
  if (mention.link) return { choices, selected: find(mention.link) };
  const isProposed = mention.suggestion && work.stateOf(mention) === "proposed";
  return { choices, selected: isProposed ? find({ ...NIL, title: proposed }) : -1 };
}

export function typeChoices(work, query) {
  const wanted = query.normalize("NFKC").trim().toLowerCase().replaceAll(" ", "_");
  const rank = ([name, { japanese }]) => {
    const names = [name.toLowerCase(), japanese.toLowerCase()];
    return [names.includes(wanted), names.some((n) => n.startsWith(wanted)), names.some((n) => n.includes(wanted))].indexOf(true);
  };
  const found = [...work.types].filter((type) => rank(type) >= 0).sort((a, b) => rank(a) - rank(b));
  return found.map(([type, { japanese }]) => ({ label: type, badge: japanese, colour: work.colourOf(type), type }));
}

const badge = (text, colour) => text && coloured(element("span", { className: "badge" }, text), colour);

export function drawChoices(work, choices, selected, onPick) {
  const rows = choices.map((choice, index) => {
    const outward = { href: choice.url, target: "_blank", rel: "noreferrer", title: "Read the article", onclick: (event) => event.stopPropagation() };
    const heading = element(
      "div",
      {},
      element("b", {}, choice.label),
      badge(choice.badge, choice.colour ?? work.colourOf(choice.badge)),
      /^https?:/.test(choice.url) && element("a", outward, "↗"),
      element("small", {}, choice.note),
    );
    const state = { ariaSelected: String(index === selected), ariaDisabled: String(Boolean(choice.refusal)) };
    const key = element("kbd", {}, choice.key ?? (index < 9 ? String(index + 1) : "·"));
    const properties = { className: "choice", role: "option", ...state, onclick: () => onPick(choice) };
    return element("div", properties, key, heading, choice.lead && element("p", {}, choice.lead));
  });
  fill(byId("choices"), rows);
  rows[Math.max(selected, 0)]?.scrollIntoView({ block: "nearest" });
}

function stateLine(work, mention) {
  const state = work.stateOf(mention);
  if (state === "linked") return `Linked to ${describeLink(mention.link)}`;
  return {
    nil: "Marked NIL",
    excluded: "Mentions of this type are never linked",
    disputed: "The annotators disagree: pick an answer",
    proposed: "Proposed, and not saved until you confirm it",
    open: "Not answered yet",
  }[state];
}

export function drawCurrent(work, mention) {
  const isFinished = work.mentions.length && !work.progress().open;
  fill(byId("current"), [
    mention && element("h1", {}, work.textOf(mention)),
    mention && badge(mention.type, work.colourOf(mention.type)),
    element("p", {}, mention ? stateLine(work, mention) : "To add a mention, select its text and press M."),
    mention?.problem && element("p", { className: "problem" }, mention.problem),
    isFinished && element("p", {}, "Nothing is open here. Enter goes to the next document."),
  ]);
}
