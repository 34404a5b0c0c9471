// The text with its mentions, which may nest or cross.

import { coloured, element, fill } from "../shared/dom.js";

export class TextView {
  constructor(root, onPick) {
    this.root = root;
    root.addEventListener("click", (event) => {
      const ids = this.pieces?.get(event.target)?.ids;
      if (ids?.length && getSelection().isCollapsed) onPick(ids);
    });
  }

  /** Each line is a block of its own, so that a change to one leaves the others' layout alone. */
  draw(work) {
    const lineEnds = work.text.all.flatMap((character, at) => (character === "\n" ? [at + 1] : []));
    const blocks = new Map([0, ...lineEnds].map((start) => [start, element("div")]));
    Object.assign(this, { work, blocks, pieces: new Map(), marked: [] });
    fill(this.root, blocks.values());
    this.update();
  }

  /** Cut the text wherever a line or a mention starts or ends, keeping the pieces that are already there. */
  update() {
    const { work, blocks } = this;
    const edges = work.mentions.flatMap((mention) => [mention.start, mention.end]);
    const cuts = Uint32Array.from(new Set([...blocks.keys(), work.text.all.length, ...edges])).sort();
    const unused = new Map([...this.pieces.values()].map((piece) => [piece.key, piece]));
    this.nodesOf = new Map(work.mentions.map((mention) => [mention.id, []]));
    let over = [];
    let next = 0;
    let place = null;
    for (const [index, start] of cuts.slice(0, -1).entries()) {
      over = over.filter((mention) => mention.end > start);
      while (work.mentions[next]?.start === start) over.push(work.mentions[next++]);
      over.sort((a, b) => a.end - a.start - (b.end - b.start));
      const key = `${start}-${cuts[index + 1]}`;
      const piece = unused.get(key) ?? { key, node: element("span", {}, work.textOf({ start, end: cuts[index + 1] })) };
      if (!unused.delete(key)) blocks.has(start) ? blocks.get(start).prepend(piece.node) : place.after(piece.node);
      place = piece.node;
      this.pieces.set(piece.node, Object.assign(piece, { ids: over.map((mention) => mention.id) }));
      for (const id of piece.ids) this.nodesOf.get(id).push(piece.node);
      if (piece.shown !== over[0]) this.#paint(piece, over[0]);
    }
    for (const { node } of unused.values()) {
      this.pieces.delete(node);
      node.remove();
    }
  }

  /** A piece looks like the shortest mention over it. */
  #paint(piece, mention) {
    piece.shown = mention;
    piece.node.className = mention ? `mention ${this.work.lookOf(mention)}${mention.problem ? " problem" : ""}` : "";
    coloured(piece.node, this.work.colourOf(mention?.type));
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
    const characters = this.work.text.all;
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
