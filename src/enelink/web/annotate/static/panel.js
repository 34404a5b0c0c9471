// The side panel: the current mention, and the choices for it.
// A choice has a label, and a `link`, a `type` or both that picking it gives the mention; or `remove`; or a `refusal`.

import { byId, coloured, element, fill } from "../shared/dom.js";
import { japaneseTypes, say, typeName } from "../shared/language.js";
import { NIL, describeLink, isNil, isReached, sameAnswer, sameArticle } from "./work.js";

const NIL_CHOICE = { label: "NIL", lead: say("No article fits."), link: NIL, key: "N" };

export function articleChoice(article) {
  const { title, type, page_id, lead, url, disambiguation } = article;
  const refusal = disambiguation && say("{title} is a disambiguation page: link one of the articles that it lists.", { title });
  return { label: title, badge: disambiguation ? say("disambiguation") : type, lead, url, refusal, link: { ...NIL, title, page_id } };
}

function linkChoice(work, link) {
  const article = work.articles.get(link.title);
  return { ...(article && articleChoice(article)), label: describeLink(link), link };
}

function opinionChoice(work, { person, type, link }) {
  if (!type) return { label: say("No mention here"), note: person, remove: true };
  const unlinked = { label: work.isExcluded({ type }) ? say("never linked") : say("Not answered") };
  return { ...(link ? linkChoice(work, link) : unlinked), badge: type, type, note: person };
}

/** A mention's choices, and which of them Enter takes: its answer, else the proposal, else none (-1). */
export function choicesFor(work, mention) {
  const opinions = (mention?.opinions ?? []).map((opinion) => opinionChoice(work, opinion));
  if (!mention || work.isExcluded(mention)) return { choices: opinions, selected: -1 };
  const { link, suggestion } = mention;
  const choices = [...opinions];
  for (const [title, confidence] of suggestion?.candidates ?? []) {
    const choice = work.articles.has(title) && articleChoice(work.articles.get(title));
    if (!choice || opinions.some((opinion) => opinion.link && sameArticle(opinion.link, choice.link))) continue;
    // The mention's own link may say more than the article, such as its section.
    const own = link && sameArticle(link, choice.link) && { link, label: describeLink(link) };
    choices.push({ ...choice, ...own, note: confidence === null ? "" : `${Math.round(100 * confidence)}%` });
  }
  choices.push(NIL_CHOICE);
  const isOwn = (choice) => choice.link && sameAnswer(choice.link, link) && (choice.type ?? mention.type) === mention.type;
  if (link && !choices.some(isOwn)) choices.unshift(linkChoice(work, link));
  if (link) return { choices, selected: choices.findIndex(isOwn) };
  const isProposed = suggestion && !work.isBlind && !mention.disputed;
  return { choices, selected: isProposed ? choices.findIndex((choice) => choice.link?.title === suggestion.title) : -1 };
}

export function typeChoices(work, query) {
  const wanted = query.normalize("NFKC").trim().toLowerCase().replaceAll(" ", "_");
  const namesOf = (type) => [type, japaneseTypes.get(type) ?? ""];
  const rank = (type) => {
    const names = namesOf(type).map((name) => name.toLowerCase());
    return [names.includes(wanted), names.some((n) => n.startsWith(wanted)), names.some((n) => n.includes(wanted))].indexOf(true);
  };
  const found = [...work.types.keys()].filter((type) => rank(type) >= 0).sort((a, b) => rank(a) - rank(b));
  return found.map((type) => ({ label: typeName(type), note: namesOf(type).find((name) => name !== typeName(type)), type }));
}

const badge = (work, type) => type && coloured(element("span", { className: "badge", title: type }, typeName(type)), work.colourOf(type));

/** Keys are shown only where they pick: while the cursor is in the box, they type. */
export function drawChoices(work, choices, selected, onClick) {
  const rows = choices.map((choice, index) => {
    const outward = { href: choice.url, target: "_blank", rel: "noreferrer", title: say("Read the article"), onclick: (event) => event.stopPropagation() };
    const heading = element(
      "div",
      {},
      element("b", {}, choice.label),
      badge(work, choice.badge),
      /^https?:/.test(choice.url) && element("a", outward, "↗"),
      element("small", {}, choice.note),
    );
    const state = { ariaSelected: String(index === selected), ariaDisabled: String(Boolean(choice.refusal)) };
    const key = element("kbd", {}, choice.key ?? (index < 9 ? String(index + 1) : "·"));
    const properties = { className: "choice", role: "option", ...state, onclick: (event) => event.detail < 2 && onClick(choice) };
    return element("div", properties, key, heading, choice.lead && element("p", {}, choice.lead));
  });
  fill(byId("choices"), rows);
  rows[Math.max(selected, 0)]?.scrollIntoView({ block: "nearest" });
}

function stateLine(work, mention) {
  const link = mention.link && describeLink(mention.link);
  return {
    linked: say("Linked to {link}", { link }),
    nil: say("Marked NIL"),
    excluded: say("Mentions of this type are never linked"),
    disputed: mention.contradicted ? say("Somebody has answered otherwise since this was settled") : say("The annotators disagree: pick an answer"),
    imported: say("The document came with {link}: confirm it, or pick another", { link }),
    proposed: mention.given || work.isSettling ? say("Not answered yet") : say("Proposed, and not saved until you confirm it"),
    open: isReached(mention) ? say("The span and type are saved, and it still needs an answer") : say("Not answered yet"),
  }[work.lookOf(mention)];
}

export function drawCurrent(work, mention) {
  fill(byId("current"), [
    mention && element("h1", {}, work.textOf(mention)),
    mention && badge(work, mention.type),
    element("p", {}, mention ? stateLine(work, mention) : say("To add a mention, select its text and press M.")),
    mention?.problem && element("p", { className: "problem" }, say(mention.problem.fate, mention.problem)),
    !work.progress().open && element("p", {}, say("Nothing is open here. Enter finishes the document.")),
  ]);
}

/** Say which answer A would give, and to how many, since it may be that of the mention before. */
export function drawSameString(work, source, count) {
  const values = source && { text: work.textOf(source), link: describeLink(source.link), count };
  fill(byId("same"), count ? [element("kbd", {}, "A"), say("{text} → {link} for {count} more", values)] : []);
}
