// Turns keys, and the buttons that stand for them, into the editor's actions.

import { byId } from "../shared/dom.js";

const EDITING = {
  Enter: (editor) => editor.accept(),
  n: (editor, options) => editor.markNil(options),
  0: (editor) => editor.markNil(),
  u: (editor) => editor.undo(),
  a: (editor) => editor.spread(false),
  A: (editor) => editor.spread(true),
  t: (editor) => editor.ask("type"),
  s: (editor) => editor.ask("section"),
  "/": (editor) => editor.ask("search"),
  m: (editor) => editor.add(),
  r: (editor) => editor.resize(),
  d: (editor) => editor.remove(),
  Delete: (editor) => editor.remove(),
  "[": (editor) => editor.nudge(-1, 0),
  "]": (editor) => editor.nudge(1, 0),
  ",": (editor) => editor.nudge(0, -1),
  ".": (editor) => editor.nudge(0, 1),
  ArrowLeft: (editor) => editor.step(-1),
  ArrowRight: (editor) => editor.step(1),
  ArrowUp: (editor) => editor.highlight(-1),
  ArrowDown: (editor) => editor.highlight(1),
  Escape: (editor) => editor.cancel(),
};
for (let digit = 1; digit <= 9; digit++) EDITING[digit] = (editor) => editor.pick(editor.choices[digit - 1]);
const IN_BOX = { Enter: (editor) => editor.submit(), Escape: EDITING.Escape, ArrowUp: EDITING.ArrowUp, ArrowDown: EDITING.ArrowDown };
// The second click of a double click on one of these would answer a mention that nobody has read.
const ONCE_A_CLICK = ["Enter", "n", "d", "a", "A"];

/** `currentEditor` gives null while no document is open. `turnPage` opens the next (1) or previous (-1) document. */
export function listen(currentEditor, turnPage) {
  const paging = { j: () => turnPage(1), k: () => turnPage(-1) };

  function actionFor(event) {
    // Safari sends the Enter that ends a composition after the composition, marked only by this code.
    if (event.isComposing || event.keyCode === 229 || event.altKey) return null;
    // Caps Lock must not turn A into Shift+A, which overwrites answers.
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
    if (event.target === byId("query")) return currentEditor() && IN_BOX[key];
    if (event.target.matches("select") || (event.target.matches("button, a, summary") && key === "Enter")) return null;
    if (event.ctrlKey || event.metaKey) return key === "z" && currentEditor() && EDITING.u;
    return paging[key] ?? (currentEditor() && EDITING[key]);
  }

  addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    // A key held down would confirm proposals that nobody has read.
    if (!event.repeat || event.key.startsWith("Arrow")) action(currentEditor());
  });
  // A clicked button takes neither the focus, and with it Enter, nor the selection.
  addEventListener("mousedown", (event) => event.target.closest?.("button, summary, .choice") && event.preventDefault());
  byId("query").addEventListener("input", () => currentEditor()?.typed());
  for (const button of document.querySelectorAll("button[data-key]")) {
    const { key } = button.dataset;
    button.onclick = (event) => {
      if (currentEditor() && !(event.detail > 1 && ONCE_A_CLICK.includes(key))) EDITING[key](currentEditor(), { stay: true });
    };
  }
}
