"use strict";
const PAGE_SIZE = 50;
const STORAGE_PREFIX = "sts-review-1:";
const ACCEPTED = "1";
const REJECTED = "0";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const pairs = data.pairs.map(([key, first, second, firstLine, secondLine, score]) => ({
  key,
  texts: [data.texts[first], data.texts[second]],
  lines: [firstLine, secondLine],
  searched: `${data.texts[first]}\n${data.texts[second]}`.toLowerCase(),
  score,
}));
const decisions = new Map();
const state = { threshold: data.threshold, shown: [], current: 0 };

// Each decision has a key of its own, so that two open pages do not undo each other's.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
}

function readDecisions() {
  withStorage((storage) => {
    for (const { key } of pairs) decisions.set(key, storage.getItem(STORAGE_PREFIX + key));
  });
}

function decide(pair, decision) {
  decisions.set(pair.key, decision);
  const key = STORAGE_PREFIX + pair.key;
  withStorage((storage) => (decision ? storage.setItem(key, decision) : storage.removeItem(key)));
}

const decisionOn = (pair) => decisions.get(pair.key);
const reaches = (pair) => pair.score >= state.threshold;
const VIEWS = {
  above: reaches,
  undecided: (pair) => reaches(pair) && !decisionOn(pair),
  below: (pair) => !reaches(pair),
  near: () => true,
  accepted: (pair) => decisionOn(pair) === ACCEPTED,
  rejected: (pair) => decisionOn(pair) === REJECTED,
};

// A decided pair stays in the list until this runs again, so that a slip can be put right.
function choosePairs() {
  const view = byId("view").value;
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const distance = (pair) => Math.abs(pair.score - state.threshold);
  const hasWords = (pair) => words.every((word) => pair.searched.includes(word));
  state.shown = pairs.filter((pair) => VIEWS[view](pair) && hasWords(pair));
  if (view === "near") state.shown.sort((a, b) => distance(a) - distance(b));
  state.current = 0;
  drawPage();
}

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function drawWords(element, segments, others) {
  const shared = new Set(others.map(({ segment }) => segment.toLowerCase()));
  for (const { segment, isWordLike } of segments) {
    if (isWordLike && !shared.has(segment.toLowerCase())) {
      element.appendChild(document.createElement("mark")).textContent = segment;
    } else {
      element.append(segment);
    }
  }
  element.normalize();
}

function drawPair(pair, position) {
  const item = byId("pair").content.firstElementChild.cloneNode(true);
  item.dataset.position = position;
  item.classList.toggle("below", !reaches(pair));
  item.querySelector(".score").textContent = pair.score.toFixed(2);
  const words = pair.texts.map((text) =>
    Array.from(segmenter.segment(text), ({ segment, isWordLike }) => ({ segment, isWordLike })),
  );
  item.querySelectorAll("p").forEach((side, at) => {
    side.querySelector("small").textContent = `line ${pair.lines[at]}`;
    drawWords(side.querySelector(".text"), words[at], words[1 - at]);
  });
  return item;
}

const pageStart = () => state.current - (state.current % PAGE_SIZE);
const counted = (number) => number.toLocaleString("en");

function drawPage() {
  const start = pageStart();
  const page = state.shown.slice(start, start + PAGE_SIZE);
  byId("pairs").replaceChildren(...page.map((pair, at) => drawPair(pair, start + at)));
  byId("nothing").hidden = page.length > 0;
  const range = `${counted(start + 1)}–${counted(start + page.length)}`;
  byId("place").textContent = page.length ? `${range} of ${counted(state.shown.length)}` : "";
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= state.shown.length;
  drawDecisions();
}

function drawDecisions() {
  for (const item of byId("pairs").children) {
    const position = Number(item.dataset.position);
    item.classList.toggle("current", position === state.current);
    for (const button of item.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.value === decisionOn(state.shown[position]));
    }
  }
  const [above, accepted, rejected] = ["above", "accepted", "rejected"].map(
    (view) => pairs.filter(VIEWS[view]).length,
  );
  byId("threshold-value").textContent = state.threshold.toFixed(2);
  byId("counts").textContent =
    `${counted(above)} of ${counted(pairs.length)} pairs reach the threshold. ` +
    `${counted(accepted)} accepted, ${counted(rejected)} rejected, ` +
    `${counted(pairs.length - accepted - rejected)} undecided.`;
  byId("download").disabled = accepted + rejected === 0;
}

function moveTo(position) {
  const before = pageStart();
  state.current = Math.max(0, Math.min(position, state.shown.length - 1));
  if (pageStart() === before) drawDecisions();
  else drawPage();
  const item = document.querySelector(".current");
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

// The apostrophe keeps a spreadsheet from running a text as a formula. sts reads past it.
const quoted = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;

function download() {
  const rows = pairs
    .filter(decisionOn)
    .map((pair) => [...pair.texts.map(quoted), decisionOn(pair), pair.score, ...pair.lines]);
  const header = "text_1,text_2,label,prediction,line_1,line_2";
  const file = new Blob(["\ufeff", [header, ...rows, ""].join("\r\n")], { type: "text/csv" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = "decisions.csv";
  link.click();
}

function decideCurrent(decision, step) {
  if (state.shown.length) decide(state.shown[state.current], decision);
  moveTo(state.current + step);
}

const KEYS = {
  arrowdown: () => moveTo(state.current + 1),
  arrowup: () => moveTo(state.current - 1),
  a: () => decideCurrent(ACCEPTED, 1),
  r: () => decideCurrent(REJECTED, 1),
  u: () => decideCurrent(null, 0),
  "/": () => byId("filter").select(),
};

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("#filter, select");
  const leaves = key === "enter" && event.target === byId("filter");
  const action = leaves ? () => moveTo(state.current) : !isTyping && KEYS[key];
  if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
});

byId("pairs").addEventListener("click", ({ target }) => {
  const item = target.closest(".pair");
  if (!item) return;
  state.current = Number(item.dataset.position);
  const pair = state.shown[state.current];
  if (target.matches("button")) decide(pair, target.value === decisionOn(pair) ? null : target.value);
  drawDecisions();
});

byId("threshold").addEventListener("input", ({ target }) => {
  state.threshold = Number(target.valueAsNumber.toFixed(2));
  choosePairs();
});
byId("view").addEventListener("change", () => {
  choosePairs();
  moveTo(0);
});
byId("filter").addEventListener("input", choosePairs);
byId("previous").addEventListener("click", () => moveTo(pageStart() - PAGE_SIZE));
byId("next").addEventListener("click", () => moveTo(pageStart() + PAGE_SIZE));
byId("download").addEventListener("click", download);
window.addEventListener("storage", () => {
  readDecisions();
  drawDecisions();
});

byId("threshold").value = state.threshold;
readDecisions();
choosePairs();
