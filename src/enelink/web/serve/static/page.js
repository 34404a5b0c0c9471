const MOST_ROWS = 500;
const PAUSE = 300; // Milliseconds without typing before the text is linked.

const [form, status, picture, table, footer] = ["form", "#status", "#picture", "table", "footer"].map(
  (selector) => document.querySelector(selector),
);
let running, timer;

async function post(request, signal) {
  const response = await fetch("link", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.text();
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function row(mention) {
  const article = mention.url
    ? Object.assign(element("a", mention.title), { href: mention.url, target: "_blank", rel: "noreferrer" })
    : (mention.title ?? "NIL");
  const others = mention.candidates.map(({ title }) => title).filter((title) => title !== mention.title);
  const cells = [mention.text, mention.type, article, mention.confidence.toFixed(2), others.join("、")];
  return element("tr", ...cells.map((cell) => element("td", cell)));
}

function show(drawn, mentions, message, failed = false) {
  picture.replaceChildren(...drawn);
  table.tBodies[0].replaceChildren(...mentions.slice(0, MOST_ROWS).map(row));
  table.hidden = mentions.length === 0;
  status.value = message;
  status.classList.toggle("failed", failed);
}

async function link() {
  clearTimeout(timer);
  running?.abort();
  const { signal } = (running = new AbortController());
  const request = { text: form.elements.text.value, method: form.elements.method.value };
  if (!request.text.trim()) return show([], [], "");
  status.value = "Linking…";
  try {
    const [page, record] = await Promise.all([
      post({ ...request, format: "html" }, signal),
      post({ ...request, candidates: 4 }, signal),
    ]);
    const { mentions } = JSON.parse(record);
    const linked = mentions.filter(({ title }) => title !== null).length;
    const cut = mentions.length > MOST_ROWS ? ` (the table lists the first ${MOST_ROWS})` : "";
    const drawn = new DOMParser().parseFromString(page, "text/html").querySelectorAll(".enelink");
    show(drawn, mentions, `${mentions.length} found, ${linked} linked${cut}`);
  } catch (error) {
    if (!signal.aborted) show([], [], error.message, true);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(link, PAUSE);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link();
});
link();

const { starter, articles } = await (await fetch("health")).json();
footer.textContent = starter
  ? `The starter knowledge base: ${articles.toLocaleString("en")} well-known titles. “enelink build” makes one of the whole of Wikipedia.`
  : `A knowledge base of ${articles.toLocaleString("en")} articles.`;
