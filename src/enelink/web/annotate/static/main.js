// Opens documents, shows whether they are saved, and turns keys into the editor's actions.

import { DocumentList } from "./documents.js";
import { byId, element, fill } from "./dom.js";
import { Editor } from "./editor.js";
import { Saver, call } from "./server.js";
import { TextView } from "./text.js";
import { Work } from "./work.js";

const SETTLED = "settled";
const NEW_PERSON = "";

addEventListener("unhandledrejection", ({ reason }) => showFailure(`Failed: ${reason.message}.`, "Close", () => showFailure()));

const project = await call("project");
const asked = new URLSearchParams(location.search);
const annotator = asked.get("annotator") ?? project.annotator;
const view = new TextView(byId("text"), (ids) => editor?.goToOneOf(ids));
const list = new DocumentList(project.documents, open);
const visited = new Set();
let editor = null;

function showFailure(message, label, action) {
  byId("failure").hidden = !message;
  byId("failure").firstChild.textContent = message;
  Object.assign(byId("retry"), { textContent: label, onclick: action });
}

function showSaving(saver, progress) {
  const { failure, pending } = saver;
  const [className, textContent] = failure ? ["failed", "Not saved"] : pending.length ? ["saving", "Saving…"] : ["", "Saved"];
  Object.assign(byId("status"), { className, textContent });
  const message = failure && `Not saved: ${failure.message}. Changes waiting: ${pending.length}.`;
  if (failure?.refused) showFailure(message, "Drop them and reload", () => load(saver.place.name));
  else showFailure(message, "Try again", () => saver.flush());
  const total = progress.answered + progress.open;
  Object.assign(byId("bar"), { max: total || 1, value: progress.answered });
  byId("count").textContent = `${progress.answered} of ${total}`;
  list.show({ name: saver.place.name, ...progress });
}

async function load(name) {
  const place = { annotator, name };
  editor = null;
  list.select(name);
  for (const id of ["text", "current", "choices", "notice", "count", "status"]) fill(byId(id), []);
  view.work = null;
  byId("current").append(element("p", {}, "Opening…"));
  byId("place").textContent = `${project.folder} / ${name}`;
  history.replaceState(null, "", `?${new URLSearchParams(place)}`);
  const record = await call("document", place);
  if (list.current !== name || editor) return;
  const refresh = () => showSaving(work.saver, work.progress());
  const work = new Work(record, project.types, project.blind, new Saver(place, record.version, refresh));
  visited.add(name);
  editor = new Editor(work, view, () => open(list.nextUnfinished()));
  refresh();
}

/** A document is left only once all its changes are saved. */
async function open(name) {
  if (name !== undefined && (!editor || (await editor.work.saver.flush()))) await load(name);
}

const KEYS = {
  Enter: () => editor.accept(),
  n: () => editor.markNil(),
  0: () => editor.markNil(),
  u: () => editor.undo(),
  a: () => editor.spread(false),
  A: () => editor.spread(true),
  t: () => editor.ask("type"),
  s: () => editor.ask("section"),
  "/": () => editor.ask("search"),
  m: () => editor.add(),
  r: () => editor.resize(),
  d: () => editor.remove(),
  Delete: () => editor.remove(),
  "[": () => editor.nudge(-1, 0),
  "]": () => editor.nudge(1, 0),
  ",": () => editor.nudge(0, -1),
  ".": () => editor.nudge(0, 1),
  ArrowLeft: () => editor.step(-1),
  ArrowRight: () => editor.step(1),
  ArrowUp: () => editor.highlight(-1),
  ArrowDown: () => editor.highlight(1),
  Escape: () => editor.go(editor.current),
  j: () => open(list.neighbour(1)),
  k: () => open(list.neighbour(-1)),
};
for (let digit = 1; digit <= 9; digit++) KEYS[digit] = () => editor.pick(editor.choices[digit - 1]);
const KEYS_IN_BOX = { Enter: () => editor.submit(), Escape: KEYS.Escape, ArrowUp: KEYS.ArrowUp, ArrowDown: KEYS.ArrowDown };

function actionFor(event) {
  // Safari sends the Enter that ends a composition after the composition, marked only by this code.
  if (event.isComposing || event.keyCode === 229 || event.altKey) return null;
  // Caps Lock must not turn A into Shift+A, which overwrites answers.
  const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  if (!editor) return key === "j" || key === "k" ? KEYS[key] : null;
  if (event.target === byId("query")) return KEYS_IN_BOX[key];
  if (event.target.matches("select") || (event.target.matches("button, a, summary") && key === "Enter")) return null;
  if (event.ctrlKey || event.metaKey) return key === "z" ? KEYS.u : null;
  return KEYS[key];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key held down would confirm proposals that nobody has read.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});
addEventListener("beforeunload", (event) => editor?.work.saver.pending.length && event.preventDefault());
// A clicked button takes neither the focus, and with it Enter, nor the selection.
addEventListener("mousedown", (event) => event.target.closest?.("button, .choice") && event.preventDefault());
byId("query").addEventListener("input", () => editor?.typed());
for (const button of byId("keys").querySelectorAll("button")) button.onclick = () => editor && KEYS[button.dataset.key]();

function drawPeople() {
  const people = [...new Set([...project.people, annotator])].filter((person) => person !== SETTLED);
  const options = [...people.map((person) => new Option(person, person)), new Option("New annotator…", NEW_PERSON)];
  if (!project.blind) options.push(new Option("Settle disagreements", SETTLED));
  const select = byId("annotator");
  fill(select, options);
  select.value = annotator;
  select.onchange = () => {
    const person = select.value === NEW_PERSON ? prompt("The new annotator's name")?.trim() : select.value;
    select.value = annotator;
    select.blur();
    if (person) location.search = new URLSearchParams({ annotator: person, name: list.current });
  };
}

drawPeople();
document.body.classList.toggle("settling", annotator === SETTLED);
byId("blind").hidden = !project.blind;
byId("skipped").hidden = !project.skipped.length;
byId("skipped").append(...project.skipped.map((problem) => element("p", {}, problem)));
load(project.documents.includes(asked.get("name")) ? asked.get("name") : project.documents[0]);
for (const row of await call("progress", { annotator })) if (!visited.has(row.name)) list.show(row);
