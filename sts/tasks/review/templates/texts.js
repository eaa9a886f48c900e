// Draws a row's cells, with the words marked that the rows beside it lack. A text is never markup.

const LONGEST_UNFOLDED = 300;
const SHOWN_BESIDE_A_FOLD = 80;
const WIDEST_FIELD = 80;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function button(label, className, onclick) {
  return Object.assign(element("button", className, label), { type: "button", onclick });
}

const segmentsOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment);
const isWord = (segment) => /[\p{L}\p{N}\p{S}%#]/u.test(segment);
const wordsOf = (text) =>
  segmentsOf(text)
    .filter(isWord)
    .map((word) => plain(word).toLowerCase());

const trigramsOf = (words) =>
  ["", "", ...words].map((word, at, all) => [word, all[at + 1], all[at + 2]].join(" "));

/** Tell for each word whether it differs from the other text's words. */
function differences(words, others, isLong) {
  const [mine, theirs] = [words, others].map((own) => grouped(own, (word) => word));
  const isSpare = (word) => mine.get(word).length > (theirs.get(word)?.length ?? 0);
  const [trigrams, known] = [trigramsOf(words), new Set(trigramsOf(others))];
  const isMoved = (at) => !trigrams.slice(at, at + 3).some((own) => known.has(own));
  // A long text has most words somewhere, and a shuffled one has them all, so their place counts.
  const placeCounts = isLong || (words.length === others.length && !words.some(isSpare));
  return words.map(
    (word, at) => !theirs.has(word) || ((placeCounts || isSpare(word)) && isMoved(at)),
  );
}

/** Return a stretch without marks. A long one is folded, so that the marks are in sight. */
function drawStretch(text) {
  if (text.length <= LONGEST_UNFOLDED) return [text];
  const characters = [...text];
  const [start, middle, end] = [
    [0, SHOWN_BESIDE_A_FOLD],
    [SHOWN_BESIDE_A_FOLD, -SHOWN_BESIDE_A_FOLD],
    [-SHOWN_BESIDE_A_FOLD],
  ].map((range) => characters.slice(...range).join(""));
  const label = `… ${figure(characters.length - 2 * SHOWN_BESIDE_A_FOLD)} more characters …`;
  return [start, button(label, "quiet fold", ({ target }) => target.replaceWith(middle)), end];
}

function drawText(text, others) {
  // A blank is no evidence, so it marks nothing.
  const words = wordsOf(text);
  const marks = others
    .filter((other) => other.trim())
    .map((other) => differences(words, wordsOf(other), text.length > LONGEST_UNFOLDED));
  const drawn = Object.assign(element("div", "text"), { dir: "auto" });
  let [stretch, at] = ["", -1];
  for (const segment of segmentsOf(text)) {
    if (isWord(segment)) at += 1;
    if (isWord(segment) && marks.some((own) => own[at])) {
      drawn.append(...drawStretch(stretch), element("mark", "", segment));
      stretch = "";
    } else {
      stretch += segment;
    }
  }
  if (stretch) drawn.append(...drawStretch(stretch));
  return drawn;
}

/**
 * Return a row's compared cells, field by field. A field is as wide in all rows of a card, so that
 * they align, and is left out if it is blank in all of them.
 */
function drawFields(row, others, card) {
  const isAlike = (other) => other.fields.length === row.fields.length;
  const against = (at) => others.map((other) => (isAlike(other) ? other.fields[at] : other.text));
  if (row.fields.length === 1) return drawText(row.text, against(0));
  const fields = row.fields.flatMap((text, at) => {
    const name = row.table.fields[at];
    const longest = Math.max(...card.filter(isAlike).map((own) => own.fields[at].trim().length));
    if (!longest) return [];
    const field = element("div", "", element("span", "label", name), drawText(text, against(at)));
    field.style.width = `${Math.min(Math.max(longest, name.length) + 1, WIDEST_FIELD)}ch`;
    return [field];
  });
  return element("div", "fields", ...fields);
}

/** Return the cells that were not compared, without the blank ones. */
function drawCells(row) {
  const cell = (text, at) =>
    element("span", "", element("span", "label", row.table.cells[at]), element("bdi", "", text));
  return element(
    "div",
    "cells",
    ...row.cells.flatMap((text, at) => (text ? [cell(text, at)] : [])),
  );
}
