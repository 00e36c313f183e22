// Failures and warnings by requirement, worst first.
import { counted, element } from './dom.js';
import { badge, columnLabel, emptyNote, lookOf, sourceLine } from './pieces.js';
import { Tally, cellOf, grouped, isFailure, requirements, textOf } from './results.js';
import { cellMatches, narrowsCases, shownCases, shownColumns } from './selection.js';
import { linkTo } from './state.js';

/**
 * @typedef {{column: number, count: number, tested: number, each: Case, cell: Cell}} Breach One device's worst case.
 * @typedef {{id: string, breaches: Breach[], worst: Breach, count: number}} Finding
 */

/**
 * @param {State} state
 * @param {(cell: Cell) => boolean} counts
 * @returns {Finding[]}
 */
function findingsOf(state, counts) {
  const columns = shownColumns(state);
  const findings = [...grouped(shownCases(state), (each) => each.requirement)].flatMap(([id, members]) => {
    const breaches = columns.flatMap((column) => {
      const broken = members.filter((each) => {
        const cell = cellOf(each, column);
        return cell && counts(cell) && cellMatches(state, cell);
      });
      const { worst } = new Tally(broken, [column]);
      return worst ? [{ ...worst, count: broken.length, tested: new Tally(members, [column]).tested }] : [];
    });
    if (breaches.length === 0) return [];
    const worst = breaches.reduce((a, b) => (b.cell.outcome < a.cell.outcome ? b : a));
    return [{ id, breaches, worst, count: breaches.reduce((sum, breach) => sum + breach.count, 0) }];
  });
  return findings.sort(
    (a, b) => a.worst.cell.outcome - b.worst.cell.outcome || b.breaches.length - a.breaches.length || b.count - a.count,
  );
}

/**
 * @param {State} state
 * @param {Finding} finding
 */
function findingCard(state, { id, breaches, worst }) {
  const look = lookOf(worst.cell);
  const chips = breaches.map(({ column, count, tested, each, cell }) =>
    badge(
      lookOf(cell),
      linkTo({ ...state, case: each.name, device: `${column}` }),
      `${columnLabel(column)}: ${count} of ${tested}`,
    ),
  );
  const inMatrix = linkTo({
    view: 'matrix',
    q: id,
    kind: state.kind,
    devices: state.devices,
    status: isFailure(worst.cell) ? 'failing' : 'warn',
  });
  const message = textOf(worst.cell.message);
  return element(
    `article.finding.${look.tone}`,
    {},
    element('h3', {}, badge(look), ' ', requirements.get(id)?.text ?? id),
    sourceLine(id),
    message && element('pre', {}, message),
    element('div.chips', {}, chips, element('a.onward', { href: inMatrix }, 'Its cases in the matrix')),
  );
}

/** @param {State} state */
export function findingsView(state) {
  const failures = findingsOf(state, isFailure);
  const warnings = findingsOf(state, (cell) => cell.status === 'warn');
  const nothing = narrowsCases(state) ? 'No failure matches.' : 'No case that ran has failed.';
  return [
    failures.length === 0
      ? emptyNote(nothing)
      : element(
          'p.lead',
          {},
          `${counted(failures.length, 'requirement')} broken, worst first. Each device's label opens its worst case.`,
        ),
    ...failures.map((finding) => findingCard(state, finding)),
    warnings.length > 0 &&
      element('h2', {}, 'Warnings: the specification is silent, disputed or newer than the device'),
    ...warnings.map((finding) => findingCard(state, finding)),
  ];
}
