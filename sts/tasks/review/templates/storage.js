// What the browser keeps between visits: the decisions on these input files, and the user's place.

const DECISION_PREFIX = `sts-review-2:${data.scope}:decision:`;
const PLACE_KEY = `sts-review-2:${data.scope}:place`;
// A browser has room for a few million characters. The page's own rows give longer texts back.
const LONGEST_STORED = 2000;

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    notify(
      "unsaved",
      "This browser does not store your decisions. Download them before you leave.",
    );
    return null;
  }
}

// Each decision has a key of its own, so that two open pages do not undo each other's.
function storeDecisions(changes) {
  withStorage((storage) => {
    for (const [name, decision] of changes) {
      const over = verdictOf(given.get(name));
      const isLong =
        decision?.fits &&
        decision.line.text_1.length + decision.line.text_2.length > LONGEST_STORED;
      const line = isLong ? { ...decision.line, text_1: "", text_2: "" } : decision?.line;
      if (verdictOf(decision) === over) storage.removeItem(DECISION_PREFIX + name);
      else storage.setItem(DECISION_PREFIX + name, JSON.stringify({ line, over }));
    }
  });
}

/** Return the stored changes to the command's decisions, by name. An undefined one was taken back. */
function storedDecisions() {
  const changes = new Map();
  withStorage((storage) => {
    for (const key of Object.keys(storage).filter((own) => own.startsWith(DECISION_PREFIX))) {
      const { line, over } = JSON.parse(storage.getItem(key));
      const decision = line && makeDecision(line);
      const name = decision?.name ?? key.slice(DECISION_PREFIX.length);
      if (key !== DECISION_PREFIX + name) {
        // A line without keys has found its rows since it was stored, and is now named by them.
        storage.removeItem(key);
        storage.setItem(DECISION_PREFIX + name, JSON.stringify({ line: decision.line, over }));
      }
      // If the file of decisions says something new about the pair, the file is the later word.
      if (given.has(name) ? verdictOf(given.get(name)) === over : line) changes.set(name, decision);
    }
  });
  return changes;
}

function restoreDecisions() {
  const changes = storedDecisions();
  review.decisions = withChanges(changes);
  settle();
  return changes;
}

/** Take over what another open page decides on these files, and then call `show`. */
function followOtherPages(show) {
  const names = new Set();
  function takeOver() {
    const stored = storedDecisions();
    review.decisions = withChanges(
      [...names].map((name) => [name, (stored.has(name) ? stored : given).get(name)]),
    );
    names.clear();
    settle();
    show();
  }
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(DECISION_PREFIX)) return;
    // One step there can change thousands of keys.
    if (!names.size) setTimeout(takeOver, 100);
    names.add(key.slice(DECISION_PREFIX.length));
  });
}

/** Return the undecided pairs on which the page of release 0.2.0 stored a label, with that label. */
function releasedLabels() {
  const read = (storage) => {
    const keys = new Set(Object.keys(storage));
    return pairs.flatMap((pair) => {
      const key = pair.releasedKeys.find((own) => keys.has(own));
      return key && !decisionsOn(pair).length ? [[pair, storage.getItem(key)]] : [];
    });
  };
  return withStorage(read) ?? [];
}

function deleteReleasedLabels() {
  withStorage((storage) =>
    pairs.flatMap((pair) => pair.releasedKeys).forEach((key) => storage.removeItem(key)),
  );
}

// A page with other pairs starts from its top.
function storePlace(place) {
  withStorage((storage) => storage.setItem(PLACE_KEY, JSON.stringify({ page: data.page, place })));
}

function storedPlace() {
  const stored = withStorage((storage) => JSON.parse(storage.getItem(PLACE_KEY)));
  return stored?.page === data.page ? stored.place : {};
}
