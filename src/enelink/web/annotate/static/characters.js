// A text by code points, which is how offsets count and JavaScript's strings do not.

const WORDS = new Intl.Segmenter("ja", { granularity: "word" });
// What a reader takes for one character, such as a flag, a family emoji or a kanji with a variation selector.
const GRAPHEMES = new Intl.Segmenter("ja", { granularity: "grapheme" });
// Only so many code points on either side are segmented, since the text may be long.
const NEARBY = 32;

export class Characters {
  constructor(text) {
    this.all = Array.from(text);
  }

  textOf = ({ start, end }) => this.all.slice(start, end).join("");

  #boundariesNear(at, segmenter) {
    const boundaries = [Math.max(0, at - NEARBY)];
    for (const { segment } of segmenter.segment(this.textOf({ start: boundaries[0], end: at + NEARBY }))) {
      boundaries.push(boundaries.at(-1) + Array.from(segment).length);
    }
    return boundaries;
  }

  /** The offset one whole character after `at` if `by` is 1, or before it if it is -1. */
  step(at, by) {
    const boundaries = this.#boundariesNear(at, GRAPHEMES);
    return (by > 0 ? boundaries.find((next) => next > at) : by < 0 ? boundaries.findLast((next) => next < at) : at) ?? at;
  }

  /** The spans that hold the same string as `span`. */
  occurrencesOf({ start, end }) {
    const wanted = this.all.slice(start, end);
    const found = [];
    for (let at = this.all.indexOf(wanted[0]); at >= 0; at = this.all.indexOf(wanted[0], at + 1)) {
      if (wanted.every((character, index) => this.all[at + index] === character)) found.push({ start: at, end: at + wanted.length });
    }
    return found;
  }

  /** Whether a span is made of whole words, as 京都 in 東京都 is not. */
  isWholeWords({ start, end }) {
    return [start, end].every((at) => this.#boundariesNear(at, WORDS).includes(at));
  }
}
