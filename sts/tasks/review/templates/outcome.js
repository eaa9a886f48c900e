// What the command will do with some decisions. This follows sts/retrieval/decisions.py, and the
// tests run the command on the page's downloads to check that the two agree.

/** Says why some decisions cannot all be honoured. */
class Contradiction extends Error {}

const listed = (rows) => rows.map((row) => row.name).join(", ");

/** Joins rows into clusters. Two stay apart if one has a mark and the other its negative. */
class Clusters {
  #clusters = new Map();

  /** Join the accepted pairs, and mark the rejected ones and the rows that were chosen to stay. */
  constructor(decisions) {
    const accepted = decisions.filter((decision) => decision.isAccepted);
    for (const { first, second } of accepted) {
      for (const row of [...first, ...second]) this.join(first[0], row);
    }
    decisions.forEach((decision, at) => {
      if (!decision.isAccepted) this.#keepApart(decision, at + 1, accepted);
      else if (decision.kept) this.#choose(decision.kept);
    });
  }

  of(row) {
    return entry(this.#clusters, row, () => ({ rows: [row], preferred: row, marks: [] }));
  }

  keptFor(row) {
    const cluster = this.#clusters.get(row);
    return cluster?.chosen ?? cluster?.preferred ?? row;
  }

  areApart(first, second) {
    const [one, other] = [this.of(first), this.of(second)];
    if (one === other) return false;
    const [fewer, more] = one.marks.length < other.marks.length ? [one, other] : [other, one];
    return (
      Boolean(one.chosen && other.chosen) || fewer.marks.some((mark) => more.marks.includes(-mark))
    );
  }

  join(first, second) {
    const [one, other] = [this.of(first), this.of(second)];
    if (one === other) return;
    const [fewer, more] = one.rows.length < other.rows.length ? [one, other] : [other, one];
    for (const row of fewer.rows) {
      this.#clusters.set(row, more);
      more.rows.push(row);
    }
    for (const mark of fewer.marks) more.marks.push(mark);
    if (fewer.preferred.turn < more.preferred.turn) more.preferred = fewer.preferred;
    more.chosen ??= fewer.chosen;
  }

  #keepApart({ first, second }, mark, accepted) {
    const firsts = new Map(first.map((row) => [this.of(row), row]));
    for (const row of second) {
      const other = firsts.get(this.of(row)) ?? row;
      if (other !== row) {
        const between = chain(accepted, other, row).slice(1, -1);
        const through = between.length ? `through ${listed(between)}` : "by an accepted pair";
        throw new Contradiction(
          `${other.name} and ${row.name} would be different, and also the same ${through}`,
        );
      }
      this.of(row).marks.push(-mark);
    }
    for (const cluster of firsts.keys()) cluster.marks.push(mark);
  }

  #choose(row) {
    const other = (this.of(row).chosen ??= row);
    if (other !== row) {
      throw new Contradiction(
        `${other.name} and ${row.name} would be the same, and both are chosen to stay`,
      );
    }
  }
}

/** Return the fewest rows by which accepted decisions lead from one row to another. */
function chain(accepted, start, end) {
  const sides = accepted.flatMap(({ first, second }) => [
    [first, second],
    [second, first],
  ]);
  const steps = grouped(
    sides.flatMap(([from, to]) => from.map((row) => [row, to])),
    ([row]) => row,
  );
  const chains = new Map([[start, [start]]]);
  for (const [row, rows] of chains) {
    if (row === end) return rows;
    for (const next of steps.get(row).flatMap(([, to]) => to))
      entry(chains, next, () => [...rows, next]);
  }
}

/** Return a map from each row that goes to a list of the one row that stays for it. */
function removals(decisions) {
  const clusters = new Clusters(decisions);
  for (const [first, second] of links) {
    if (!clusters.areApart(first, second)) clusters.join(first, second);
  }
  const gone = left.rows.filter((row) => clusters.keptFor(row) !== row);
  return new Map(gone.map((row) => [row, [clusters.keptFor(row)]]));
}

/** Return a map from each row of the first table to the decisions on it. */
function decisionsByRow(decisions) {
  const found = new Map();
  for (const decision of decisions) {
    for (const row of decision.first) entry(found, row, () => []).push(decision);
  }
  return found;
}

const isRejected = (decisions, other) =>
  decisions?.some(({ isAccepted, second }) => !isAccepted && second.includes(other));

function checkMatches(decisions) {
  for (const [row, own] of decisionsByRow(decisions)) {
    const other = own.find(
      ({ isAccepted, second }) => isAccepted && second.some((each) => isRejected(own, each)),
    );
    if (other)
      throw new Contradiction(
        `${row.name} and ${other.second[0].name} would be both the same and different`,
      );
  }
  const accepted = data.oneToOne ? decisions.filter((decision) => decision.isAccepted) : [];
  for (const [side, otherSide] of [
    ["first", "second"],
    ["second", "first"],
  ]) {
    for (const [row, own] of grouped(accepted, (decision) => decision[side][0])) {
      if (own.length > own[0][side].length) {
        const partners = listed(own.map((decision) => decision[otherSide][0]));
        throw new Contradiction(
          `a one-to-one match gives ${row.name} one partner, and it would have ${partners}`,
        );
      }
    }
  }
}

/** Return a map from each row of the first table that has matches to those, the best first. */
function matches(decisions) {
  const [found, byRow] = [new Map(), decisionsByRow(decisions)];
  const accepted = decisions.filter((decision) => decision.isAccepted);
  accepted.sort((a, b) => b.score - a.score || a.second[0].turn - b.second[0].turn);
  for (const { first, second } of accepted) {
    for (const row of first) entry(found, row, () => new Set()).add(second[0]);
  }
  for (const [row, other] of links) {
    const isWanted = (found.get(row)?.size ?? 0) < data.top && !isRejected(byRow.get(row), other);
    if (isWanted) entry(found, row, () => new Set()).add(other);
  }
  return new Map([...found].map(([row, others]) => [row, [...others]]));
}

/** Return the same for a one-to-one match: the accepted pairs, and the command's last that fit. */
function assignment(decisions) {
  const [found, taken, byRow] = [new Map(), new Set(), decisionsByRow(decisions)];
  const lastPartners = new Map(links);
  const isFree = (row) => !taken.has(row);
  const assign = (row, other) => {
    found.set(row, [other]);
    taken.add(row).add(other);
  };
  for (const decision of decisions.filter((own) => own.isAccepted)) {
    const [first, second] = [decision.first.filter(isFree), decision.second.filter(isFree)];
    const paired = first.find((row) => second.includes(lastPartners.get(row)));
    if (paired) assign(paired, lastPartners.get(paired));
    else if (first.length && second.length) assign(first[0], second[0]);
  }
  for (const [row, other] of links) {
    if (isFree(row) && isFree(other) && !isRejected(byRow.get(row), other)) assign(row, other);
  }
  return found;
}

/** Return why the decisions contradict each other, or null if they do not. */
function contradictionIn(decisions) {
  try {
    if (isOneTable) new Clusters(decisions);
    else checkMatches(decisions);
    return null;
  } catch (error) {
    if (error instanceof Contradiction) return error.message;
    throw error;
  }
}

/** Return a map from each row that goes, or that has a match, to its partners. */
const partnersAfter = (decisions) =>
  (isOneTable ? removals : data.oneToOne ? assignment : matches)(
    decisions.filter((own) => own.fits),
  );
