// The pages are written in English. ja.json has the Japanese for each sentence, for browsers that prefer it.

const isJapanese = navigator.languages.find((tag) => /^(ja|en)\b/i.test(tag))?.toLowerCase().startsWith("ja") ?? false;
const load = async (name) => new Map(Object.entries(await (await fetch(new URL(name, import.meta.url))).json()));

export const [japaneseTypes, sentences] = await Promise.all([load("type-names.json"), isJapanese ? load("ja.json") : new Map()]);

/** A sentence in the reader's language, with `values` in place of its {names}. */
export function say(sentence, values = {}) {
  return (sentences.get(sentence) ?? sentence).replace(/\{(\w+)\}/g, (whole, name) => values[name]?.toLocaleString("en") ?? whole);
}

export const typeName = (type) => (isJapanese && japaneseTypes.get(type)) || type;

/** Translate the page as it was loaded. Call it before any of the user's text is shown. */
export function translatePage() {
  if (!isJapanese) return;
  document.documentElement.lang = "ja";
  for (const node of document.querySelectorAll("body *")) {
    for (const name of ["title", "placeholder", "aria-label"]) {
      if (node.hasAttribute(name)) node.setAttribute(name, say(node.getAttribute(name)));
    }
    for (const child of node.childNodes) {
      if (child.nodeType === Node.TEXT_NODE) child.data = child.data.replace(/\S(.*\S)?/, (sentence) => say(sentence));
    }
  }
}
