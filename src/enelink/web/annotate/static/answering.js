// What an answer does beyond its link: which type goes with it, and which mentions of the same string it reaches.

import { UNTYPED, sameAnswer } from "./work.js";

/** A type that the corpus gave or the person chose stays. One that came with a proposal or an article follows the article. */
export function typeWith(work, mention, link) {
  const typeOf = (someLink) => work.articles.get(someLink?.title)?.type;
  const isAutomatic = [UNTYPED, mention.offered_type, typeOf(mention.link)].includes(mention.type);
  const isKept = mention.given ? !(mention.disputed && mention.type === UNTYPED) : mention.typedByHand || !isAutomatic;
  if (isKept || (work.isSettling && mention.type !== UNTYPED) || (mention.link && mention.link.title === link.title)) return mention.type;
  const isLinkable = (type) => type !== UNTYPED && work.types.get(type)?.excluded === false;
  const proposed = mention.offered_type;
  const preferred = link.title === mention.suggestion?.title ? [proposed, typeOf(link)] : [typeOf(link), proposed];
  return preferred.find(isLinkable) ?? mention.type;
}

/** The mentions of the same string that would take the answer of `source`, and the spans that would become mentions. */
export function sameString(work, source, replacing) {
  const text = work.textOf(source);
  const isFree = (m) => work.isOpen(m) && (m.disputed || !m.link || sameAnswer(m.link, source.link));
  const differs = (m) => !work.isExcluded(m) && !(work.isAnswered(m) && sameAnswer(m.link, source.link) && m.type === typeFrom(work, source, m));
  const isAlike = (m) => m.id !== source.id && m.end - m.start === source.end - source.start && work.textOf(m) === text;
  return { mentions: work.mentions.filter((m) => isAlike(m) && (isFree(m) || (replacing && differs(m)))), spans: work.unmarkedLike(source) };
}

/** The type goes with the answer, unless the corpus typed both mentions and the person has left that alone. */
export function typeFrom(work, source, mention) {
  const isTheCorpus = mention.given && source.given && source.type === source.offered_type && !work.isSettling;
  return isTheCorpus ? mention.type : source.type;
}
