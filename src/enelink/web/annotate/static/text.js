// The text with its mentions, which may nest or cross.

import { coloured, element, fill } from "./dom.js";

export class TextView {
  constructor(root, onPick) {
    this.root = root;
    root.addEventListener("click", (event) => {
      const ids = this.pieces?.get(event.target)?.ids;
      if (ids?.length && getSelection().isCollapsed) onPick(ids);
    });
  }

  /** Cut the text wherever a mention starts or ends. A piece looks like the shortest mention over it. */
  draw(work) {
    Object.assign(this, { work, pieces: new Map(), nodesOf: new Map(), marked: [] });
    const cuts = [...new Set([0, work.characters.length, ...work.mentions.flatMap((m) => [m.start, m.end])])].sort((a, b) => a - b);
    let over = [];
    let next = 0;
    for (const [index, start] of cuts.slice(0, -1).entries()) {
      over = over.filter((mention) => mention.end > start);
      while (work.mentions[next]?.start === start) over.push(work.mentions[next++]);
      over.sort((a, b) => a.end - a.start - (b.end - b.start));
      const node = element("span", {}, work.textOf({ start, end: cuts[index + 1] }));
      this.pieces.set(node, { start, ids: over.map((mention) => mention.id) });
      for (const { id } of over) this.nodesOf.set(id, [...(this.nodesOf.get(id) ?? []), node]);
      if (over.length) this.#paint(node);
    }
    fill(this.root, this.pieces.keys());
  }

  #paint(node) {
    const mention = this.work.byId.get(this.pieces.get(node).ids[0]);
    node.className = `mention ${this.work.stateOf(mention)}${mention.problem ? " problem" : ""}`;
    coloured(node, this.work.colourOf(mention.type));
  }

  /** Show a step's changes, drawing everything again only if a span has come, gone or moved. */
  update(step) {
    if (step.some(([before, after]) => before?.start !== after?.start || before?.end !== after?.end)) this.draw(this.work);
    else for (const [, after] of step) this.nodesOf.get(after.id).forEach((node) => this.#paint(node));
  }

  mark(mention) {
    for (const node of this.marked) node.classList.remove("current");
    this.marked = this.nodesOf.get(mention?.id) ?? [];
    for (const node of this.marked) node.classList.add("current");
    this.marked[0]?.scrollIntoView({ block: "nearest" });
  }

  /** The selected text's span in code points, without white space at its ends, or null. */
  selection() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.root)) return null;
    const range = selection.getRangeAt(0);
    const characters = this.work.characters;
    const offset = (node, within) => {
      const before = document.createRange();
      before.selectNodeContents(this.root);
      if (before.comparePoint(node, within) <= 0) before.setEnd(node, within);
      return Array.from(before.toString()).length;
    };
    let start = offset(range.startContainer, range.startOffset);
    let end = offset(range.endContainer, range.endOffset);
    while (start < end && !characters[start].trim()) start++;
    while (start < end && !characters[end - 1].trim()) end--;
    return start < end ? { start, end } : null;
  }
}
