// The user's decisions, their outcome, and the steps that change and undo them.

const byName = (decisions) => new Map(decisions.map((decision) => [decision.name, decision]));

// Those of the command's --decisions.
const given = byName(data.given.map(makeDecision));
const review = {
  decisions: new Map(given),
  // Each step holds what some names stood for before it, and the pair at which it was taken.
  steps: [],
  contradiction: null,
  // Whether the command will learn or pair the rows anew, which this page cannot foresee.
  isRedone: false,
  partners: new Map(),
  decisionsOn: new Map(),
};

// The command has found that those of its own lines which do not fit name no row of the file.
const contradictionAmong = (decisions) =>
  contradictionIn([...decisions.values()].filter((own) => own.fits || own !== given.get(own.name)));

const groupsOf = (first, second) =>
  (isOneTable ? [first.group, second.group].sort() : [first.group, second.group]).join(" ");
const pairsByGroups = grouped(pairs, (pair) => groupsOf(pair.head, pair.row));

/** Return the pairs that a decision is about. If the page lists none, it gets one. */
function pairsOf({ first, second, score }) {
  const covers = (pair, mine, theirs) =>
    mine.some((row) => pair.firsts.has(row)) && theirs.some((row) => pair.seconds.has(row));
  const onePerGroup = (rows) => [...grouped(rows, (row) => row.group).values()].map(([row]) => row);
  const groups = onePerGroup(first).flatMap((one) =>
    onePerGroup(second).map((other) => groupsOf(one, other)),
  );
  const found = groups
    .flatMap((own) => pairsByGroups.get(own) ?? [])
    .filter((pair) => covers(pair, first, second) || covers(pair, second, first));
  if (found.length) return found;
  const pair = makePair(
    "other",
    first[0],
    second.find((row) => row !== first[0]),
    isNaN(score) ? null : score,
  );
  pairs.splice(pairs.findLastIndex((own) => own.head === pair.head) + 1 || pairs.length, 0, pair);
  entry(pairsByGroups, groupsOf(pair.head, pair.row), () => []).push(pair);
  return [pair];
}

/** Work out the outcome of the decisions, and which of them each pair has. */
function settle() {
  const decisions = [...review.decisions.values()];
  review.contradiction = contradictionAmong(review.decisions);
  review.partners = partnersAfter(review.contradiction ? [] : decisions);
  review.isRedone = (data.records || data.oneToOne) && isChanged();
  review.decisionsOn = new Map();
  for (const decision of decisions.filter((own) => own.fits)) {
    for (const pair of (decision.pairs ??= pairsOf(decision))) {
      entry(review.decisionsOn, pair, () => []).push(decision);
    }
  }
}

const decisionsOn = (pair) => review.decisionsOn.get(pair) ?? [];

/** Return ACCEPTED or REJECTED if a pair's decisions all say so. */
function labelOf(pair) {
  const labels = new Set(decisionsOn(pair).map((decision) => decision.line.label));
  return labels.size === 1 ? [...labels][0] : null;
}

function withChanges(changes) {
  const decisions = new Map([...review.decisions, ...changes]);
  for (const [name, decision] of changes) if (!decision) decisions.delete(name);
  return decisions;
}

function apply(changes) {
  review.decisions = withChanges(changes);
  storeDecisions(changes);
  settle();
}

const verdictOf = (decision) =>
  decision ? `${decision.line.label} ${decision.kept?.key ?? ""}` : "";

/**
 * Drop some decisions and add others, as one step that can be undone. If the result would
 * contradict itself, change nothing and return why.
 */
function change(dropped, added, pair = null) {
  const changes = new Map([...dropped.map(({ name }) => [name, null]), ...byName(added)]);
  for (const [name, decision] of changes) {
    if (verdictOf(decision) === verdictOf(review.decisions.get(name))) changes.delete(name);
  }
  const contradiction = !review.contradiction && contradictionAmong(withChanges(changes));
  if (contradiction || !changes.size) return contradiction;
  review.steps.push({
    pair,
    before: new Map([...changes.keys()].map((name) => [name, review.decisions.get(name)])),
  });
  apply(changes);
  return null;
}

const isChanged = () =>
  review.decisions.size !== given.size ||
  [...given].some(([name, own]) => verdictOf(own) !== verdictOf(review.decisions.get(name)));

/** Tell whether a row without a partner may get one that this page does not hold. */
const isOpen = (row) =>
  !review.partners.has(row) && (data.oneToOne ? review.isRedone : cutRows.has(row));

/** Return those of some new decisions that contradict neither the present ones nor earlier ones. */
function consistent(decisions, taken = []) {
  if (!contradictionAmong(withChanges(byName([...taken, ...decisions]))))
    return [...taken, ...decisions];
  if (decisions.length <= 1) return taken;
  const half = decisions.length >> 1;
  return consistent(decisions.slice(half), consistent(decisions.slice(0, half), taken));
}

/** Undo the last step, and return it if there was one. */
function undoStep() {
  const step = review.steps.pop();
  if (step) apply(step.before);
  return step;
}

/** Return the decisions that give a pair a label. Exact repeats need one each only if they have ids. */
function decisionsFor(pair, label, kept = null) {
  const needsEach = pair.kind === "repeats" || label === REJECTED;
  const firsts = left.hasIds ? [...pair.firsts] : [pair.head];
  const seconds =
    right.hasIds && needsEach ? [...pair.seconds] : [pair.seconds.has(kept) ? kept : pair.row];
  return firsts.flatMap((first) =>
    seconds.map((second) => {
      const keep = `${[first, second].indexOf(kept) + 1 || ""}`;
      return makeDecision(makeLine(first, second, label, pair.score, keep));
    }),
  );
}

/** Give a pair a label, or take it away with null. */
function decide(pair, label) {
  const earlier = decisionsOn(pair);
  const kept = label === ACCEPTED ? earlier.find((decision) => decision.kept)?.kept : null;
  return change(earlier, label ? decisionsFor(pair, label, kept) : [], pair);
}

const keptFor = (row) => review.partners.get(row)?.[0] ?? row;

/** Accept a pair, and let one of its rows stay in place of any other of their cluster. */
function keep(pair, row) {
  const cluster = new Set([pair.head, pair.row].map(keptFor));
  const outdated = [...review.decisions.values()]
    .filter((decision) => cluster.has(decision.kept) && !decisionsOn(pair).includes(decision))
    .map(({ line }) => makeDecision({ ...line, keep: "" }));
  return change(decisionsOn(pair), [...outdated, ...decisionsFor(pair, ACCEPTED, row)], pair);
}
