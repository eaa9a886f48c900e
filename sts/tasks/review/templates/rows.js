// The rows and pairs of this page, from the data that page.py wrote into it.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const isOneTable = data.tables.length === 1;

const figure = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

// A key is `k2-<checksum of the text>-<checksum of the row>`.
const textChecksum = (key) => key.split("-")[1];
const plain = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ");

const tables = data.tables.map((table, number) => {
  const rows = table.rows.map(([line, id, key, group, turn, fields, cells], at) => ({
    table,
    uid: `${number}:${at}`,
    name: id ? `id ${id}` : `line ${line}`,
    line,
    id,
    key,
    turn,
    fields,
    cells,
    group: `${number}:${group}`,
    text: fields.filter((field) => field.trim()).join(" "),
  }));
  // Exact repeats share a group, and each knows them all, itself included.
  for (const repeats of grouped(rows, (row) => row.group).values()) {
    for (const row of repeats) row.repeats = repeats;
  }
  return Object.assign(table, { rows, byChecksum: grouped(rows, (row) => textChecksum(row.key)) });
});
const [left, right] = [tables[0], tables.at(-1)];
// The rows that have more candidates than this page holds.
const cutRows = new Set(data.cut.map((at) => left.rows[at]));
const links = data.links.map(([first, second]) => [left.rows[first], right.rows[second]]);

/** Return a pair of a card's head and a row. Its two sets hold all rows that a decision is about. */
function makePair(kind, head, row, score, differs = "", releasedKeys = []) {
  const withRepeats = (own) => (isOneTable || data.oneToOne ? [own] : own.repeats);
  const seconds =
    kind === "repeats" ? head.repeats.filter((own) => own !== head) : withRepeats(row);
  return {
    kind,
    head,
    row,
    score,
    differs,
    releasedKeys,
    // A question may come again on its cluster's card, with the same subject.
    subject: `${head.uid} ${row.uid}`,
    uid: `${kind} ${head.uid} ${row.uid}`,
    firsts: new Set(withRepeats(head)),
    seconds: new Set(seconds),
  };
}

const oneOfEach = (some) => [...new Map(some.map((pair) => [pair.subject, pair])).values()];

const pairs = data.pairs.map(([kind, head, row, ...rest]) =>
  makePair(kind, left.rows[head], right.rows[row], ...rest),
);
