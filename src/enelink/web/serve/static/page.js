import { element, fill } from "../shared/dom.js";
import { say, translatePage, typeName } from "../shared/language.js";
import { request } from "../shared/request.js";

const MOST_ROWS = 500;
const MOST_CHARACTERS = 20_000; // Drawing many more mentions than these hold freezes the tab.
const PAUSE = 300; // Milliseconds without typing before the text is linked.

const [form, status, picture, table, footer] = ["form", "#status", "#picture", "table", "footer"].map(
  (selector) => document.querySelector(selector),
);
let running, timer;

/** A type's name, which may break only after an underscore. */
function typeLabel(type) {
  const parts = typeName(type).split(/(?<=_)/);
  return element("span", { className: "type", title: type }, ...parts.flatMap((part) => [part, element("wbr")]));
}

function row(mention) {
  const article = mention.url
    ? element("a", { href: mention.url, target: "_blank", rel: "noreferrer" }, mention.title)
    : (mention.title ?? "NIL");
  const others = mention.candidates.map(({ title }) => title).filter((title) => title !== mention.title);
  const cells = [mention.text, typeLabel(mention.type), article, mention.confidence.toFixed(2), others.join("、")];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function show(drawn, mentions, message, failed = false) {
  fill(picture, drawn);
  for (const label of picture.querySelectorAll("small b")) label.textContent = typeName(label.textContent);
  fill(table.tBodies[0], mentions.slice(0, MOST_ROWS).map(row));
  table.hidden = mentions.length === 0;
  status.value = message;
  status.classList.toggle("failed", failed);
}

function summary(mentions, isCut) {
  const linked = mentions.filter(({ title }) => title !== null).length;
  const sentences = [
    say("{found} found, {linked} linked.", { found: mentions.length, linked }),
    mentions.length > MOST_ROWS && say("The table lists the first {count}.", { count: MOST_ROWS }),
    isCut && say("Only the first {count} characters are shown here; “enelink link” takes the whole text.", { count: MOST_CHARACTERS }),
  ];
  return sentences.filter(Boolean).join(" ");
}

async function link() {
  clearTimeout(timer);
  running?.abort();
  const { signal } = (running = new AbortController());
  const whole = form.elements.text.value;
  // By code points, so that no emoji is cut in two.
  const text = Array.from(whole.slice(0, 2 * MOST_CHARACTERS)).slice(0, MOST_CHARACTERS).join("");
  const asked = { text, method: form.elements.method.value };
  if (!whole.trim()) return show([], [], "");
  status.value = say("Linking…");
  try {
    const [page, record] = await Promise.all([
      request("link", { body: { ...asked, format: "html" }, signal }),
      request("link", { body: { ...asked, candidates: 4 }, signal }),
    ]);
    const { mentions } = JSON.parse(record);
    const drawn = new DOMParser().parseFromString(page, "text/html").querySelectorAll(".enelink");
    show(drawn, mentions, summary(mentions, text !== whole));
    if (form.elements.text.value !== whole) linkSoon();
  } catch (error) {
    if (!signal.aborted) show([], [], say("Failed: {cause}.", { cause: error.message }), true);
  }
}

function linkSoon() {
  clearTimeout(timer);
  timer = setTimeout(link, PAUSE);
}

translatePage();
form.addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
form.addEventListener("input", linkSoon);
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link();
});
// After Back, a browser puts the reader's text into the box again, but only once the page has loaded.
addEventListener("pageshow", linkSoon);
link();

const { starter, articles } = JSON.parse(await request("health"));
footer.textContent = starter
  ? say("The starter knowledge base: {articles} well-known titles. “enelink build” makes one of the whole of Wikipedia.", { articles })
  : say("A knowledge base of {articles} articles.", { articles });
