// Which pairs are listed, which of them the keys act on, and whether that one is in sight.

const PAGE_SIZE = 50;
// How much of the next pair is scrolled into sight too, in pixels.
const LOOK_AHEAD = 120;

const list = {
  view: "all",
  filter: "",
  threshold: data.threshold ?? data.lowest,
  pairs: [],
  members: new Set(),
  current: null,
  // The elements of the pairs on the present page.
  drawn: new Map(),
};

const reaches = (pair) => pair.score >= list.threshold;
const isForReview = (pair) =>
  !["other", "rival"].includes(pair.kind) ||
  decisionsOn(pair).length > 0 ||
  (!isOneTable && isLinked(pair));
const BY_OUTCOME = {
  all: isForReview,
  doubtful: (pair) => pair.kind in TAGS,
  undecided: (pair) => isForReview(pair) && !labelOf(pair),
  accepted: (pair) => labelOf(pair) === ACCEPTED,
  rejected: (pair) => labelOf(pair) === REJECTED,
};
const BY_SCORE = { near: () => true, above: reaches, below: (pair) => !reaches(pair) };
const isByScore = () => list.view in BY_SCORE;

// The pairs that a threshold decides on.
const isScored = (pair) => pair.score !== null && !["close", "rival"].includes(pair.kind);
const scoredPairs = oneOfEach(pairs.filter(isScored));

function hasWords(pair, words) {
  const rows = [...pair.firsts, ...pair.seconds];
  pair.searched ??= [...new Set(rows.flatMap((row) => [row.name, row.text, ...row.cells]))]
    .join("\n")
    .toLowerCase();
  return words.every((word) => pair.searched.includes(word));
}

/** List the pairs of the view that pass the filter, and any of `also`. */
function choosePairs(also = new Set()) {
  const words = list.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const isInView = BY_OUTCOME[list.view] ?? BY_SCORE[list.view];
  const distance = (pair) =>
    list.view === "near" ? Math.abs(pair.score - list.threshold) : -pair.score;
  list.pairs = (isByScore() ? scoredPairs : pairs).filter(
    (pair) => also.has(pair) || (isInView(pair) && (!words.length || hasWords(pair, words))),
  );
  if (isByScore()) list.pairs.sort((a, b) => distance(a) - distance(b));
  list.members = new Set(list.pairs);
  if (!list.members.has(list.current)) list.current = list.pairs[0] ?? null;
}

const position = () => Math.max(0, list.pairs.indexOf(list.current));
const pageStart = () => position() - (position() % PAGE_SIZE);

function drawPage() {
  const start = pageStart();
  list.drawn = drawCards(list.pairs.slice(start, start + PAGE_SIZE));
  byId("nothing").hidden = list.pairs.length > 0;
  byId("place").parentElement.hidden = list.pairs.length <= PAGE_SIZE;
  byId("place").textContent =
    `${figure(start + 1)}–${figure(start + list.drawn.size)} of ${figure(list.pairs.length)}`;
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE_SIZE >= list.pairs.length;
  paint();
}

/** List some more pairs, and any that now belong. None leaves, so that a slip can be put right. */
function showAlso(more = []) {
  const count = list.pairs.length;
  choosePairs(new Set([...list.members, ...more]));
  if (list.pairs.length === count) paint();
  else inPlace(drawPage);
}

const isFocusInCards = () => byId("cards").contains(document.activeElement);
const focusCurrent = () => list.drawn.get(list.current)?.focus({ preventScroll: true });
const topOfCurrent = () => list.drawn.get(list.current)?.getBoundingClientRect().top;

/** Redraw, and leave the current pair where it is on the screen. */
function inPlace(draw) {
  const [top, hadFocus] = [topOfCurrent(), isFocusInCards()];
  draw();
  scrollBy(0, topOfCurrent() - top || 0);
  if (hadFocus) focusCurrent();
}

/** Return a pair's box, and the limits between which it is not hidden by its head or the footer. */
function sightOf(pair) {
  const drawn = list.drawn.get(pair);
  const { top, bottom, height } = drawn.getBoundingClientRect();
  const floor = Math.min(innerHeight, document.querySelector("footer").getBoundingClientRect().top);
  const head = drawn.parentElement.firstElementChild;
  const ceiling = getComputedStyle(head).position === "sticky" ? head.offsetHeight : 0;
  return { top, bottom, height, floor, ceiling };
}

/** Tell whether all of a pair can be seen, or else enough of it to fill most of the window. */
function isInSight(pair) {
  if (!list.drawn.has(pair)) return false;
  const { top, bottom, height, floor, ceiling } = sightOf(pair);
  const seen = Math.min(bottom, floor) - Math.max(top, ceiling);
  return seen > 0 && seen >= Math.min(height, 0.8 * (floor - ceiling)) - 2;
}

function select(pair) {
  list.current = pair;
  if (list.drawn.has(pair)) paint();
  else drawPage();
  rememberPlace();
}

/** Make a pair the current one, and bring it into sight. */
function moveTo(pair) {
  if (!pair) return;
  select(pair);
  focusCurrent();
  const { top, bottom, floor, ceiling } = sightOf(pair);
  scrollBy(0, Math.min(Math.max(0, bottom + LOOK_AHEAD - floor), top - ceiling - 1));
  rememberPlace();
}

const moveBy = (step) =>
  moveTo(list.pairs[Math.max(0, Math.min(position() + step, list.pairs.length - 1))]);

/** Keep the current pair among those in sight, as the user scrolls. */
function followScrolling() {
  const inSight = isInSight(list.current) ? list.current : [...list.drawn.keys()].find(isInSight);
  if (inSight && inSight !== list.current) {
    select(inSight);
    // Or else Enter would press a button that is out of sight.
    if (isFocusInCards()) focusCurrent();
  }
  rememberPlace();
}

function rememberPlace() {
  const { view, filter, threshold, current } = list;
  storePlace({ view, filter, threshold, pair: current?.uid, top: topOfCurrent() });
}

function returnToPlace() {
  const { pair, top, ...settings } = storedPlace();
  Object.assign(list, settings, { current: pairs.find((own) => own.uid === pair) });
  choosePairs(new Set([list.current]));
  showSettings();
  drawPage();
  scrollBy(0, topOfCurrent() - top || 0);
  // A message or another size of window may hide it now.
  if (scrollY && !isInSight(list.current)) moveTo(list.current);
}
