// Draws the cards. Each has a row as its head, and below it the rows that are compared with that.

const REPEATS_AT_A_TIME = 20;
const TAGS = { question: "Question", doubtful: "Doubtful", close: "Close second" };
const isMatch = data.task === "match";

// For each thing in sight that depends on the decisions, a function that brings it up to date.
let painters = [];

/** Return a score with two decimals, or as many as show its side of each threshold. */
function scoreText(score, thresholds) {
  const isTrue = (text) =>
    thresholds.every((own) => own === null || Number(text) >= own === score >= own);
  return [2, 3, 4, 6].map((digits) => score.toFixed(digits)).find(isTrue) ?? `${score}`;
}

const pairsWith = (row) => pairs.filter((pair) => pair.head === row || pair.row === row);
const partnersOf = (row) => review.partners.get(row) ?? [];
const isLinked = (pair) =>
  [...pair.firsts].some((row) => partnersOf(row).some((other) => pair.seconds.has(other)));

/** Return what happens to a row of the first table: a word, its colour and a reason. */
function fateOf(row) {
  const partners = partnersOf(row);
  if (partners.length) {
    return isMatch
      ? ["Matched", "yes", `with ${listed(partners)}`]
      : ["Goes", "no", `same as ${partners[0].name}`];
  }
  if (isOpen(row)) return ["Open", "", "the command will look further"];
  return isMatch ? ["No match", "no", ""] : ["Stays", "yes", ""];
}

function fateOfPair(pair) {
  if (!isOneTable) return isLinked(pair) ? ["Match", "yes", ""] : ["No match", "", ""];
  if (pair.kind !== "repeats" || pair.seconds.size === 1) return fateOf(pair.row);
  const going = [...pair.seconds].filter((row) => review.partners.has(row)).length;
  const staying = pair.seconds.size - going;
  if (!going) return ["All stay", "yes", ""];
  return staying
    ? [`${figure(going)} go`, "no", `${figure(staying)} kept`]
    : ["All go", "no", `same as ${keptFor(pair.row).name}`];
}

function showFate(drawn, fate) {
  painters.push(() => {
    const [word, colour, reason] = fate();
    Object.assign(drawn.querySelector(".fate"), { textContent: word, className: `fate ${colour}` });
    const why = drawn.querySelector(".why");
    if (why) why.textContent = reason;
  });
}

/** Return a button that acts once, also on a double click, while `applies` holds. */
function action(label, className, act, applies = () => true) {
  const made = button(label, className, ({ detail: clicks }) => {
    if (clicks <= 1) act();
    if (clicks) focusCurrent();
  });
  painters.push(() => (made.disabled = !applies()));
  return made;
}

const keepButton = (pair, row) =>
  action(
    "Keep this one",
    "quiet keep",
    () => keepRow(pair(), row),
    () => canKeep(pair(), row),
  );

/** Return a pair that joins a row that goes to its cluster, an accepted one if there is any. */
function pairInCluster(row) {
  const joining = review.partners.has(row)
    ? pairsWith(row).filter((pair) => keptFor(pair.head) === keptFor(pair.row))
    : [];
  return joining.find((pair) => labelOf(pair) === ACCEPTED) ?? joining[0];
}

// No decision can tell rows apart that are equal in every cell.
function canKeep(pair, row) {
  if (!isOneTable || !pair) return false;
  return keptFor(row === pair.head ? pair.row : pair.head).key !== row.key;
}

function drawRow(className, row, name, ...content) {
  const drawn = byId("row").content.firstElementChild.cloneNode(true);
  drawn.classList.add(className);
  drawn.querySelector(".name").textContent = name;
  drawn.querySelector(".name").title = `${row.table.name}, line ${row.line}`;
  drawn.querySelector(".content").append(...content);
  return drawn;
}

function repeatsNote(row) {
  const more = row.repeats.length - 1;
  return more ? [element("span", "note", `with ${counted(more, "exact repeat")}`)] : [];
}

const rowsOf = (shown) => [shown[0].head, ...shown.map((pair) => pair.row)];

function drawHead(shown) {
  const { head } = shown[0];
  const others = (isOneTable ? shown : shown.slice(0, 1)).map((pair) => pair.row);
  const note = shown.some((pair) => pair.kind === "repeats") ? [] : repeatsNote(head);
  const drawn = drawRow(
    "head",
    head,
    head.name,
    drawFields(head, others, rowsOf(shown)),
    drawCells(head),
    element("div", "evidence", ...note),
  );
  showFate(drawn, () => fateOf(head));
  const hidden = pairsWith(head).filter(
    (pair) => !list.members.has(pair) && pair.kind !== "question" && !isByScore(),
  );
  if (isOneTable) {
    drawn.querySelector(".actions").append(keepButton(() => pairInCluster(head), head));
  } else if (hidden.length) {
    drawn
      .querySelector(".actions")
      .append(
        action(counted(hidden.length, "more candidate"), "quiet more", () => showAlso(hidden)),
      );
  }
  return drawn;
}

/** Return a list of a pair's exact repeats, which grows on request. */
function drawRepeats(pair) {
  const [rest, drawn] = [[...pair.seconds], element("div", "")];
  const more = button("", "quiet", () => {
    add(REPEATS_AT_A_TIME);
    paint();
  });
  function add(count) {
    for (const row of rest.splice(0, count)) {
      const about = element(
        "span",
        "about",
        element("span", "fate"),
        element("span", "name", row.name),
      );
      const repeat = element(
        "div",
        "repeat",
        about,
        drawCells(row),
        keepButton(() => pair, row),
      );
      showFate(repeat, () => fateOf(row));
      drawn.append(repeat);
    }
    Object.assign(more, { textContent: `Show ${figure(rest.length)} more`, hidden: !rest.length });
  }
  add(3);
  return [drawn, more];
}

function drawEvidence(pair) {
  const parts = pair.kind in TAGS ? [element("span", "tag", TAGS[pair.kind])] : [];
  if (pair.score !== null)
    parts.push(element("span", "score", scoreText(pair.score, [data.threshold, list.threshold])));
  if (pair.differs)
    parts.push(
      element(
        "span",
        "differs",
        element("span", "note", "Differs: "),
        element("bdi", "", pair.differs),
      ),
    );
  const notes =
    pair.kind === "repeats" ? [element("span", "note", "exact repeat")] : repeatsNote(pair.row);
  return element("div", "evidence", ...parts, ...notes);
}

function drawPair(pair, shown) {
  const isMany = pair.kind === "repeats" && pair.seconds.size > 1;
  const drawn = isMany
    ? drawRow("pair", pair.row, counted(pair.seconds.size, "exact repeat"), ...drawRepeats(pair))
    : drawRow(
        "pair",
        pair.row,
        pair.row.name,
        drawFields(pair.row, [pair.head], rowsOf(shown)),
        drawCells(pair.row),
        drawEvidence(pair),
      );
  const choices = [
    ["Same", "accept", ACCEPTED],
    ["Different", "reject", REJECTED],
  ].map(([word, className, label]) => {
    const choice = action(word, className, () => decidePair(pair, label));
    painters.push(() => choice.setAttribute("aria-pressed", labelOf(pair) === label));
    return choice;
  });
  const undecide = action(
    "Undecide",
    "quiet undecide",
    () => decidePair(pair, null),
    () => decisionsOn(pair).length,
  );
  drawn
    .querySelector(".actions")
    .append(
      ...choices,
      ...(isOneTable && !isMany ? [keepButton(() => pair, pair.row)] : []),
      undecide,
    );
  showFate(drawn, () => fateOfPair(pair));
  painters.push(() => drawn.classList.toggle("current", pair === list.current));
  drawn.tabIndex = -1;
  // This comes before a button's own handler.
  drawn.addEventListener("click", () => select(pair), { capture: true });
  return drawn;
}

/** Draw some pairs, with one card for those in a row that share a head. Return each one's element. */
function drawCards(shown) {
  painters = [];
  const runs = [];
  for (const pair of shown) {
    if (runs.at(-1)?.[0].head === pair.head) runs.at(-1).push(pair);
    else runs.push([pair]);
  }
  const drawn = new Map(runs.flatMap((run) => run.map((pair) => [pair, drawPair(pair, run)])));
  byId("cards").replaceChildren(
    ...runs.map((run) =>
      element("section", "card", drawHead(run), ...run.map((pair) => drawn.get(pair))),
    ),
  );
  return drawn;
}
