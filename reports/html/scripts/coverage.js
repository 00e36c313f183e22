// Every requirement, and how far these results test it.
import { counted, element } from './dom.js';
import { badge, countLink, emptyNote, lookOf, sourceLine } from './pieces.js';
import { Tally, casesByRule, requirements } from './results.js';
import { casesInScope } from './scope.js';
import { Search } from './search.js';
import { shownColumns } from './selection.js';
import { linkTo, linkWithin } from './state.js';

const coverageTitles = {
  tested: 'tested',
  unreached: 'with cases that no device ran',
  caseless: 'with no case in these results',
  untestable: 'untestable',
};

/**
 * @param {string} id
 * @param {Requirement} rule
 * @param {{column: number, members: Case[]}[]} devices
 * @param {string} chosen The device filter.
 */
function coverageOf(id, rule, devices, chosen) {
  const tallies = devices.map(({ column, members }) => new Tally(members, [column]));
  const reached = tallies.filter(({ tested }) => tested > 0).length;
  const size = new Set(devices.flatMap(({ members }) => members)).size;
  const filters = { rule: id, devices: chosen };
  /** @type {keyof coverageTitles} */
  const standing = reached > 0 ? 'tested' : rule.untestable ? 'untestable' : size > 0 ? 'unreached' : 'caseless';
  const [worst] = tallies.flatMap((tally) => tally.worst ?? []).sort((a, b) => a.cell.outcome - b.cell.outcome);
  const outcome = worst
    ? [
        badge(lookOf(worst.cell), linkWithin({ view: 'matrix', ...filters })),
        element('small', {}, `ran on ${reached} of ${counted(devices.length, 'device')}`),
      ]
    : [element('b', {}, rule.untestable ? 'Untestable' : 'Not tested'), element('small', {}, rule.untestable)];
  const row = element(
    'tr',
    {},
    element('td', {}, rule.text, sourceLine(id)),
    element('td', {}, rule.class),
    element('td', {}, size > 0 ? countLink(size, filters) : '0'),
    element('td', {}, outcome),
  );
  return { standing, row };
}

/** @param {State} state */
export function coverageView(state) {
  const columns = shownColumns(state);
  const search = new Search(state.q);
  const byRule = columns.map((column) => casesByRule(casesInScope(state.uses), column));
  /** @param {string} id */
  const devicesOf = (id) => columns.map((column, i) => ({ column, members: byRule[i].get(id) ?? [] }));
  const entries = [...requirements]
    .filter(([id, rule]) => search.termsIn(id, rule.text, rule.section, rule.untestable) === search.all)
    .filter(([id]) => !state.uses || byRule.some((rules) => rules.has(id)))
    .filter(([, rule]) => !state.class || rule.class === state.class)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, rule]) => coverageOf(id, rule, devicesOf(id), state.devices));
  /** @param {string} only */
  const those = (only) => entries.filter(({ standing }) => !only || standing === only);
  const figures = [['', 'requirements'], ...Object.entries(coverageTitles)].map(([only, title]) =>
    element(
      'a',
      { href: linkTo({ ...state, only }), 'aria-current': only === state.only && 'true', 'data-key': title },
      element('b', {}, `${those(only).length}`),
      title,
    ),
  );
  const heads = ['Requirement', 'Class', 'Cases', 'Worst outcome'].map((title) =>
    element('th', { scope: 'col' }, title),
  );
  const rows = those(state.only).map(({ row }) => row);
  return [
    element('div.figures', {}, figures),
    rows.length === 0
      ? emptyNote('No requirement matches.')
      : element('table.coverage', {}, element('thead', {}, element('tr', {}, heads)), element('tbody', {}, rows)),
  ];
}
