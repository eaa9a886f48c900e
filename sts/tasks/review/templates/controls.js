// The buttons, the keys and the messages, and the start of the page.

const notices = new Map();

/** Show a message, in place of any earlier one on its topic. `actions` maps labels to functions. */
function notify(topic, message, actions = {}) {
  dismiss(topic);
  const buttons = Object.entries({ ...actions, Close: () => {} }).map(([label, act]) =>
    button(label, "", () => {
      dismiss(topic);
      act();
    }),
  );
  const notice = element("div", `notice ${topic}`, element("p", "", message), ...buttons);
  notices.set(topic, byId("notices").appendChild(notice));
}

function dismiss(topic) {
  notices.get(topic)?.remove();
}

function outcomeText() {
  const count = data.elsewhere + review.partners.size;
  const about = review.isRedone || [...cutRows].some(isOpen) ? "About " : "";
  const of = `of ${counted(data.total, "row")}`;
  if (isMatch) return `${about}${figure(count)} ${of} matched.`;
  return `${about}${figure(data.total - count)} ${of} kept, ${figure(count)} removed.`;
}

/** Bring all that depends on the decisions up to date. */
function paint() {
  for (const painter of painters) painter();
  const labels = grouped(oneOfEach(list.pairs), labelOf);
  const [same, different, open] = [ACCEPTED, REJECTED, null].map((own) =>
    figure(labels.get(own)?.length ?? 0),
  );
  const count = review.decisions.size;
  byId("outcome").textContent = review.contradiction
    ? "The decisions contradict each other."
    : outcomeText();
  byId("counts").textContent =
    `In this list: ${same} same, ${different} different, ${open} undecided.`;
  byId("download").textContent = count
    ? `Download ${counted(count, "decision")}`
    : "Download decisions";
  byId("download").disabled = !count || Boolean(review.contradiction);
  byId("clear").disabled = !count;
  byId("undo").disabled = !review.steps.length;
}

function showSettings() {
  byId("view").value = list.view;
  if (byId("filter").value !== list.filter) byId("filter").value = list.filter;
  byId("threshold").value = byId("threshold-value").textContent = scoreText(list.threshold, [
    list.threshold,
    list.threshold + 1e-9,
  ]);
  byId("by-score").hidden = !isByScore();
  byId("reaching").textContent =
    `${figure(scoredPairs.filter(reaches).length)} of ${counted(scoredPairs.length, "pair")} reach it.`;
}

function changeSettings(settings) {
  Object.assign(list, settings, { current: null });
  choosePairs();
  showSettings();
  drawPage();
  rememberPlace();
}

/** Show what a change did, or else why it was refused. Return whether it was made. */
function showChange(refusal = null) {
  dismiss("step");
  showAlso();
  if (refusal)
    notify("step", `Nothing was changed, as ${refusal}. Undecide one of those pairs first.`);
  else if (review.contradiction)
    notify(
      "step",
      `There can be no download while ${review.contradiction}. Undecide one of those pairs.`,
    );
  return !refusal;
}

const decidePair = (pair, label) => showChange(decide(pair, label));
const keepRow = (pair, row) => showChange(keep(pair, row));

function undo() {
  const step = undoStep();
  if (!step) return;
  if (step.pair && isByScore() && !scoredPairs.includes(step.pair)) changeSettings({ view: "all" });
  showChange();
  if (step.pair) {
    showAlso([step.pair]);
    moveTo(step.pair);
  } else {
    notify("step", `Undid a change to ${counted(step.before.size, "decision")}.`);
  }
}

function clearAll() {
  const count = review.decisions.size;
  showChange(change([...review.decisions.values()], []));
  dismiss("restored");
  notify("step", `Cleared ${counted(count, "decision")}.`, { Undo: undo });
}

function download() {
  const lines = [...review.decisions.values()].map((decision) => decision.line);
  const link = Object.assign(document.createElement("a"), { download: data.download });
  link.href = URL.createObjectURL(new Blob([writeLines(lines)], { type: "text/csv" }));
  link.click();
  const command = byId("command").textContent;
  notify(
    "step",
    `Move the download to your working folder as ${data.download}, and run:\n${command}`,
    { Copy: copyCommand },
  );
}

function copyCommand() {
  getSelection().selectAllChildren(byId("command"));
  navigator.clipboard.writeText(byId("command").textContent).then(
    () => notify("step", "Copied the command."),
    () => notify("step", "The command is selected. Copy it with your keyboard."),
  );
}

/** Say how many of some decisions are about rows of this page. */
function fitText(decisions) {
  const others = decisions.filter((decision) => !decision.fits).length;
  if (!others)
    return decisions.length > 1 ? "All fit rows on this page." : "It fits rows on this page.";
  return (
    `Rows on this page fit ${figure(decisions.length - others)} of them. ` +
    `The download keeps the other ${figure(others)} too, but the outcome shown here leaves them out.`
  );
}

async function loadFile(file) {
  const refuse = (reason) => notify("step", `Nothing was loaded from ${file.name}, as ${reason}.`);
  let decisions;
  try {
    decisions = readLines(new Uint8Array(await file.arrayBuffer())).map(makeDecision);
  } catch (error) {
    return refuse(error.message);
  }
  if (!decisions.length) return refuse("no row has a label");
  const loaded = [...byName(decisions).values()];
  const replaced = loaded.filter(
    ({ name, isAccepted }) => review.decisions.get(name)?.isAccepted === !isAccepted,
  );
  const refusal = contradictionIn(decisions) ?? change([], loaded);
  if (refusal) return refuse(refusal);
  showChange();
  const overruled = replaced.length
    ? ` The file overrules ${figure(replaced.length)} made here.`
    : "";
  return notify(
    "step",
    `Loaded ${counted(loaded.length, "decision")} from ${file.name}. ${fitText(loaded)}${overruled}`,
    { Undo: undo },
  );
}

function announceRestored(changes) {
  const restored = [...changes.values()].filter(Boolean);
  const clear = () => {
    const names = [...changes.keys()];
    const among = (decisions) => names.flatMap((name) => decisions.get(name) ?? []);
    showChange(change(among(review.decisions), among(given)));
  };
  const unfit = restored.some((decision) => !decision.fits) ? ` ${fitText(restored)}` : "";
  notify(
    "restored",
    `This browser kept ${counted(changes.size, "decision")} from your last visit.${unfit}`,
    { "Clear them": clear },
  );
}

function offerReleased(labels) {
  const use = () => {
    // That page let decisions contradict each other.
    const decisions = labels.flatMap(([pair, label]) => decisionsFor(pair, label));
    const usable = consistent(decisions);
    showChange(change([], usable));
    const rest = decisions.length - usable.length;
    if (rest) notify("step", `Left out ${counted(rest, "decision")} that contradicted the others.`);
  };
  const message = `This browser holds ${counted(labels.length, "decision")} on these texts from a page of an earlier version of sts.`;
  notify("released", message, { "Use them": use, "Delete them": deleteReleasedLabels });
}

// A key that decides acts only on a pair in sight, and once however long it is held.
const onCurrent = (act) => (event) => {
  if (event.repeat || !list.current) return;
  if (isInSight(list.current)) act(list.current);
  else moveTo([...list.drawn.keys()].find(isInSight) ?? list.current);
};
const KEYS = {
  arrowdown: () => moveBy(1),
  arrowup: () => moveBy(-1),
  a: onCurrent((pair) => decidePair(pair, ACCEPTED) && moveBy(1)),
  r: onCurrent((pair) => decidePair(pair, REJECTED) && moveBy(1)),
  k: onCurrent(
    (pair) => pair.seconds.size === 1 && canKeep(pair, pair.row) && keepRow(pair, pair.row),
  ),
  x: onCurrent((pair) => decidePair(pair, null)),
  u: (event) => event.repeat || undo(),
  "/": () => byId("filter").select(),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("#filter, select");
  const leaves = key === "Enter" && target === byId("filter");
  const act = leaves ? () => moveBy(0) : !isTyping && KEYS[key.toLowerCase()];
  if (act && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    act(event);
  }
});

const on = (id, type, act) => byId(id).addEventListener(type, act);
on("view", "change", ({ target }) => {
  changeSettings({ view: target.value });
  moveBy(0);
});
on("filter", "input", ({ target }) => changeSettings({ filter: target.value }));
on("threshold", "input", ({ target }) =>
  changeSettings({ threshold: Number(target.valueAsNumber.toFixed(2)) }),
);
on("previous", "click", () => moveTo(list.pairs[pageStart() - PAGE_SIZE]));
on("next", "click", () => moveTo(list.pairs[pageStart() + PAGE_SIZE]));
on("undo", "click", undo);
on("clear", "click", clearAll);
on("copy", "click", copyCommand);
on("download", "click", ({ detail }) => detail > 1 || download());
on("load", "click", () => byId("file").click());
on("file", "change", async ({ target }) => {
  if (target.files.length) await loadFile(target.files[0]);
  target.value = "";
});
addEventListener("scroll", followScrolling);
// After Back, a browser may put its own values into the controls.
addEventListener("pageshow", showSettings);
followOtherPages(showChange);

// A line must not break within a flag.
const words = byId("command").textContent.split(/(--[\w-]+)/);
byId("command").replaceChildren(
  ...words.map((word, at) => (at % 2 ? element("span", "flag", word) : word)),
);

history.scrollRestoration = "manual";
const [restored, released] = [restoreDecisions(), releasedLabels()];
if (restored.size) announceRestored(restored);
if (released.length) offerReleased(released);
returnToPlace();
showChange();
