// Failures and warnings by requirement: valid programs first, and the worst first.
import { counted, element } from './dom.js';
import { badge, columnLabel, countLink, emptyNote, lookOf, sourceLine } from './pieces.js';
import { otherMatches } from './matrix.js';
import { Tally, casesByRule, cellOf, grouped, isFailure, requirements, textOf } from './results.js';
import { Sieve, caseFilters } from './selection.js';
import { linkTo, linkWithin } from './state.js';

// More chips than this take too long to lay out; the rest come on request.
const chipsAtOnce = 600;

/**
 * @typedef {{id: string, column: number, count: number, tested: number, each: Case, cell: Cell}} Breach
 *   One device's worst case.
 * @typedef {{id: string, breaches: Breach[], worst: Breach, count: number}} Finding
 */

/**
 * @param {Sieve} sieve
 * @param {Map<string, Case[]>[]} wholeRules For each of the sieve's columns.
 * @param {(cell: Cell) => boolean} counts
 * @returns {Finding[]}
 */
function findingsOf(sieve, wholeRules, counts) {
  const all = sieve.columns.flatMap((column, i) => {
    const broken = sieve.shown.filter((each) => {
      const cell = cellOf(each, column);
      return cell && counts(cell) && sieve.matches(each, column);
    });
    return [...casesByRule(broken, column)].flatMap(([id, members]) => {
      const { worst } = new Tally(members, [column]);
      const { tested } = new Tally(wholeRules[i].get(id) ?? [], [column]);
      return worst ? [{ ...worst, id, count: members.length, tested }] : [];
    });
  });
  const findings = [...grouped(all, ({ id }) => id)].map(([id, breaches]) => ({
    id,
    breaches,
    worst: breaches.reduce((a, b) => (b.cell.outcome < a.cell.outcome ? b : a)),
    count: breaches.reduce((sum, breach) => sum + breach.count, 0),
  }));
  return findings.sort(
    (a, b) =>
      Number(a.worst.cell.invalid ?? false) - Number(b.worst.cell.invalid ?? false) ||
      a.worst.cell.outcome - b.worst.cell.outcome ||
      b.breaches.length - a.breaches.length ||
      b.count - a.count,
  );
}

/**
 * @param {State} state
 * @param {Sieve} sieve
 * @param {Finding} finding
 */
function findingCard(state, sieve, { id, breaches, worst }) {
  const look = lookOf(worst.cell);
  const anyStatus = !state.status || state.status === 'tested';
  const filters = {
    ...caseFilters(state),
    rule: id,
    status: anyStatus ? (isFailure(worst.cell) ? 'failing' : 'warn') : state.status,
    among: state.diff && (state.among || sieve.columns.join()),
  };
  const chips = breaches.map(({ column, count, tested, each, cell }) => {
    const devices = `${column}`;
    const { tone, symbol, word } = lookOf(cell);
    const href = linkTo({ ...state, case: each.name, device: devices });
    return element(
      `span.badge.${tone}`,
      {},
      element('a', { href, title: word, 'data-key': `${each.name} ${column}` }, `${symbol} ${columnLabel(column)}`),
      ': ',
      countLink(count, { ...filters, devices }),
      ' of ',
      countLink(tested, { rule: id, status: 'tested', devices }),
    );
  });
  const inMatrix = linkWithin({ view: 'matrix', rule: id, devices: state.devices });
  const message = textOf(worst.cell.message);
  return element(
    `article.finding.${look.tone}`,
    {},
    element('h3', {}, badge(look), ' ', requirements.get(id)?.text ?? id),
    sourceLine(id),
    message && element('pre', {}, message),
    element('div.chips', {}, chips, element('a.onward', { href: inMatrix }, 'All its cases')),
  );
}

/** @param {State} state */
export function findingsView(state) {
  const sieve = new Sieve(state);
  const wholeRules = sieve.columns.map((column) => casesByRule(sieve.whole, column));
  const failures = findingsOf(sieve, wholeRules, isFailure);
  const warnings = findingsOf(sieve, wholeRules, (cell) => cell.status === 'warn');
  let room = Number(state.rows) || chipsAtOnce;
  const more = linkTo({ ...state, rows: `${room + 2 * chipsAtOnce}` });
  /** @param {Finding[]} findings */
  const cards = (findings) =>
    findings.map(
      (finding) =>
        (room -= finding.breaches.length) + finding.breaches.length > 0 && findingCard(state, sieve, finding),
    );
  const nothing = sieve.narrows ? 'No failure matches.' : 'No case that ran has failed.';
  return [
    state.q && otherMatches(state, sieve),
    failures.length === 0
      ? emptyNote(nothing)
      : element(
          'p.lead',
          {},
          `${counted(failures.length, 'requirement')} broken: valid programs first, and the worst first. `,
          "A device's name opens its worst case, and a number the cases that it counts.",
        ),
    ...cards(failures),
    warnings.length > 0 &&
      room > 0 &&
      element('h2', {}, 'Warnings: the specification is silent, disputed or newer than the device'),
    ...cards(warnings),
    room < 0 && element('p', {}, element('a', { href: more, 'data-amends': '' }, 'Show more findings')),
  ];
}
