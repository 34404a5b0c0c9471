// Opens documents, and shows whether they are saved.

import { byId, element, fill } from "../shared/dom.js";
import { say, translatePage } from "../shared/language.js";
import { DocumentList, drawTeam } from "./documents.js";
import { Editor } from "./editor.js";
import { listen } from "./keys.js";
import { Saver, call } from "./server.js";
import { TextView } from "./text.js";
import { Work } from "./work.js";

const SETTLED = "settled";
const NEW_PERSON = "";
let editor = null;

translatePage();
// The banner belongs to saving and opening. A search that fails must not take its button away.
addEventListener("unhandledrejection", ({ reason }) => {
  const message = say("Failed: {cause}.", { cause: reason.message });
  if (editor) editor.notify(message);
  else showFailure(message, say("Try again"), () => location.reload());
});

const project = await call("project");
const asked = new URLSearchParams(location.search);
const annotator = asked.get("annotator") ?? project.annotator;
const view = new TextView(byId("text"), (ids) => editor?.goToOneOf(ids));
const list = new DocumentList(project.documents, open);

function showFailure(message, label, action) {
  byId("failure").hidden = !message;
  byId("failure").firstChild.textContent = message;
  Object.assign(byId("retry"), { textContent: label, onclick: action });
}

function showSaving(work) {
  const { saver } = work;
  const { failure, pending } = saver;
  const [className, textContent] = failure ? ["failed", say("Not saved")] : pending.length ? ["saving", say("Saving…")] : ["", say("Saved")];
  Object.assign(byId("status"), { className, textContent });
  const message = failure && say("Not saved: {cause}. Changes waiting: {count}.", { cause: failure.message, count: pending.length });
  if (saver.isRefused) showFailure(message, say("Drop them and reload"), () => load(saver.place.name));
  else showFailure(message, say("Try again"), () => saver.flush());
  const { answered, open } = work.progress();
  Object.assign(byId("bar"), { max: answered + open || 1, value: answered });
  byId("count").textContent = say("{answered} of {total}", { answered: `${answered}`, total: `${answered + open}` });
  list.show(saver.place.name, saver.saved.progress);
}

async function load(name) {
  const place = { annotator, name };
  editor = view.work = null;
  document.body.classList.remove("listing");
  list.select(name);
  showFailure();
  for (const id of ["text", "same", "choices", "notice", "count", "status"]) fill(byId(id), []);
  fill(byId("current"), [element("p", {}, say("Opening…"))]);
  byId("place").textContent = `${project.folder} / ${name}`;
  history.replaceState(null, "", `?${new URLSearchParams(place)}`);
  const record = await call("document", place);
  if (list.current !== name || editor) return;
  const saver = new Saver(place, { version: record.version, progress: record.progress }, () => showSaving(work));
  const work = new Work(record, project, annotator === SETTLED, saver);
  editor = new Editor(work, view, () => finish(work));
  showSaving(work);
}

/** A document is left only once all its changes are saved. */
async function open(name) {
  if (name !== undefined && (!editor || (await editor.work.saver.flush()))) await load(name);
}

/** Where nothing was offered, only the person can say that there is no more to mark. */
async function finish(work) {
  const { saver } = work;
  if (!(await saver.flush()) || editor?.work !== work || work.progress().open) return;
  if (!saver.saved.progress.finished && !work.isSettling) saver.add({ read_to_end: true });
  const next = list.nextUnfinished();
  if (next === undefined) editor.notify(say("All the other documents are finished."), "");
  await open(next);
}

function drawPeople() {
  const people = [...new Set([...project.people, annotator])].filter((person) => person !== SETTLED);
  const options = people.map((person) => new Option(person, person));
  if (!project.blind) options.push(new Option(say("New annotator…"), NEW_PERSON), new Option(say("Settle disagreements"), SETTLED));
  const select = byId("annotator");
  fill(select, options);
  select.value = annotator;
  select.onchange = async () => {
    const person = select.value === NEW_PERSON ? prompt(say("The new annotator's name"))?.trim() : select.value;
    select.value = annotator;
    select.blur();
    if (!person || (editor && !(await editor.work.saver.flush()))) return;
    location.search = new URLSearchParams({ annotator: person, name: list.current ?? "" });
  };
}

drawPeople();
listen(() => editor, (by) => open(list.neighbour(by)));
addEventListener("beforeunload", (event) => editor?.work.saver.pending.length && event.preventDefault());
document.body.classList.toggle("settling", annotator === SETTLED);
byId("menu").onclick = () => document.body.classList.toggle("listing");
byId("guidelines").open = matchMedia("(min-width: 44rem) and (min-height: 36rem)").matches;
byId("blind").hidden = !project.blind;
byId("team").hidden = project.blind;
byId("team").ontoggle = async () => {
  fill(byId("people"), [element("p", {}, say("Opening…"))]);
  if (byId("team").open) drawTeam(await call("team"), list.names.length);
};
byId("skipped").hidden = !project.skipped.length;
byId("skipped").append(...project.skipped.map((problem) => element("p", {}, problem)));

if (list.rows.has(asked.get("name"))) load(asked.get("name"));
for (const row of await call("progress", { annotator })) if (!list.knows(row.name)) list.show(row.name, row);
if (list.current === undefined) load(list.nextUnfinished() ?? list.names[0]);
