// The lines of a file of decisions: reading them, writing them, and finding the rows that they name.

const ACCEPTED = "1";
const REJECTED = "0";
const SIDES = [1, 2];
const KEY = /^k2-[0-9a-f]{16}-[0-9a-f]{12}$/;
const ROW_COLUMNS = ["text", "line", "id", "key"];

/** Return the text of a file that a spreadsheet may have saved. */
function decoded(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2)];
  try {
    return new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Return the records of a CSV file from its header on. That shows the delimiter. */
function records(content) {
  const text = content.slice(
    Math.max(0, content.search(/^(.*[,;\t])?[" ]*label[" ]*([,;\t]|$)/im)),
  );
  const delimiter = text.match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(
    `(?:"([^"]*(?:""[^"]*)*)"|(?!")([^${delimiter}\\r\\n]*))(${delimiter}|\\r\\n?|\\n|$)`,
    "y",
  );
  const found = [[]];
  while (cell.lastIndex < text.length) {
    const parts = cell.exec(text);
    if (!parts)
      throw new Error(`row ${found.length - 1} below the header has a stray quotation mark`);
    found.at(-1).push(parts[1]?.replaceAll('""', '"') ?? parts[2]);
    if (parts[3] !== delimiter) found.push([]);
  }
  return found;
}

// The apostrophe keeps a spreadsheet from running a text as a formula. sts reads past it.
const guarded = (text) => text.replace(/^(?=\s*[=+\-@])/, "'");
const unguarded = (text) => text.replace(/^'(?=\s*[=+\-@])/, "");
const withPoint = (number) => number.replace(",", ".");

/** Return the decided lines of a file, or throw an error that says what is wrong with it. */
function readLines(bytes) {
  const [first, ...rest] = records(decoded(bytes));
  const header = first.map((name) => name.trim().toLowerCase().replace(/[ -]/g, "_"));
  const has = (name) => SIDES.every((side) => header.includes(`${name}_${side}`));
  if (!header.includes("label") || !["text", "id", "key"].some(has)) {
    throw new Error("it is no CSV file with the columns text_1, text_2 and label");
  }
  return rest.flatMap((cells, at) => {
    const cell = (name) => unguarded(cells[header.indexOf(name)] ?? "").trim();
    const line = Object.fromEntries(data.columns.map((name) => [name, cell(name)]));
    // Files that were joined end to end repeat their header.
    if (["", "label"].includes(line.label.toLowerCase())) return [];
    const [label, keep] = [line.label, line.keep].map(
      (own) => data.truths[own.toLowerCase()] ?? Number(withPoint(own)),
    );
    const faults = {
      "too many cells": cells.slice(header.length).some((own) => own.trim()),
      [`the label "${line.label}", which is not 1 or 0`]: ![0, 1].includes(label),
      [`"${line.keep}" under keep, which is not 1 or 2`]: ![0, 1, 2].includes(keep),
      "a key that was changed": [line.key_1, line.key_2].some((key) => key && !KEY.test(key)),
    };
    const fault = Object.keys(faults).find((own) => faults[own]);
    if (fault) throw new Error(`row ${at + 1} below the header has ${fault}`);
    return [{ ...line, label: `${label}`, keep: label && keep ? `${keep}` : "" }];
  });
}

function writeLines(lines) {
  const quoted = (text) => (/[",;\r\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const isScore = (line, name) => name === "prediction" && isFinite(withPoint(line[name]));
  const cell = (line, name) => quoted((isScore(line, name) ? withPoint : guarded)(line[name]));
  const body = lines.map((line) => data.columns.map((name) => cell(line, name)).join());
  // sts compares a NUL as a space, and takes a file that holds one for no text file.
  return `\ufeff${[data.columns.join(), ...body, ""].join("\r\n").replaceAll("\0", " ")}`;
}

const sideCells = (side, row) =>
  Object.fromEntries(ROW_COLUMNS.map((name) => [`${name}_${side}`, `${row[name]}`]));

function makeLine(first, second, label, score, keep) {
  return {
    ...sideCells(1, first),
    ...sideCells(2, second),
    label,
    keep,
    prediction: `${score ?? ""}`,
  };
}

/**
 * Return the rows that one side of a line covers, and those of them that the user saw. It follows
 * `_Finder.find` in sts/tasks/decisions.py.
 */
function findSide(line, side) {
  const table = side === 1 ? left : right;
  const [text, id, key] = ["text", "id", "key"].map((name) => line[`${name}_${side}`]);
  if (id && table.hasIds) {
    table.byKey ??= grouped(table.rows, (row) => row.key);
    table.byId ??= grouped(table.rows, (row) => row.id);
    const named = (key ? table.byKey.get(key) : table.byId.get(id)) ?? [];
    const rows = named.filter((row) => key || !text || plain(row.text) === plain(text));
    return { rows, meant: rows };
  }
  if (!key) table.byText ??= grouped(table.rows, (row) => plain(row.text));
  const found =
    (key ? table.byChecksum.get(textChecksum(key)) : table.byText.get(plain(text))) ?? [];
  const exact = found.filter((row) => row.key === key);
  const meant = exact.length ? exact : found;
  if (line.label === REJECTED) return { rows: found, meant };
  const isClear = meant.every((row) => row.group === meant[0].group);
  return { rows: found.filter((row) => isClear && row.group === meant[0].group), meant };
}

// A stand-in for each row that is not on this page, through which decisions can still contradict.
const absentRows = new Map();

/** Return one side of a line: its name, its rows, the one that would stay, and its present cells. */
function makeSide(line, side) {
  const { rows, meant } = findSide(line, side);
  let [text, number, id, key] = ROW_COLUMNS.map((name) => line[`${name}_${side}`]);
  if (rows.length) {
    // A spreadsheet may have changed the cells, and a line of an earlier release has no key.
    [text, number, id, key] = [
      meant[0].text,
      meant[0].line,
      id && (meant[0].id || id),
      key || meant[0].key,
    ];
  }
  const name = key ? (id ? key : textChecksum(key)) : JSON.stringify([id, plain(text)]);
  const uid = isOneTable ? name : `${side} ${name}`;
  const absent = () => entry(absentRows, uid, () => [{ name: `"${text.slice(0, 40)}"`, turn: 0 }]);
  return {
    name,
    isFound: rows.length > 0,
    rows: rows.length ? rows : absent(),
    preferred: (rows.length ? meant : absent()).reduce((best, row) =>
      row.turn < best.turn ? row : best,
    ),
    cells: sideCells(side, { text, line: number, id, key }),
  };
}

/** Return a line as a decision. Its name is the same for all lines about the same two things. */
function makeDecision(line) {
  const sides = SIDES.map((side) => makeSide(line, side));
  const [first, second] = sides.map((side) => side.rows);
  const names = sides.map((side) => side.name);
  const isOneRow = first.length + second.length === 2 && first[0] === second[0];
  return {
    first,
    second,
    line: { ...line, ...sides[0].cells, ...sides[1].cells },
    name: (isOneTable ? names.sort() : names).join(" "),
    fits: !isOneRow && sides.every((side) => side.isFound),
    isAccepted: line.label === ACCEPTED,
    score: Number(withPoint(line.prediction) || NaN),
    kept: isOneTable && line.keep ? sides[line.keep - 1].preferred : null,
  };
}
