// Every requirement, and how far these results test it.
import { counted, element } from './dom.js';
import { badge, emptyNote, lookOf, sourceLine } from './pieces.js';
import { Tally, cases, grouped, requirements } from './results.js';
import { searchTerms, shownColumns } from './selection.js';
import { linkTo } from './state.js';

const coverageTitles = {
  tested: 'tested',
  unreached: 'with cases that no device ran',
  caseless: 'with no case in these results',
  untestable: 'untestable',
};

/**
 * @param {string} id
 * @param {Requirement} rule
 * @param {Case[]} members
 * @param {number[]} columns
 */
function coverageOf(id, rule, members, columns) {
  const reached = columns.filter((column) => new Tally(members, [column]).tested > 0).length;
  /** @type {keyof coverageTitles} */
  const standing =
    reached > 0 ? 'tested' : rule.untestable ? 'untestable' : members.length > 0 ? 'unreached' : 'caseless';
  const { worst } = new Tally(members, columns);
  const outcome = worst
    ? [
        badge(lookOf(worst.cell), linkTo({ view: 'matrix', q: id })),
        element('small', {}, `ran on ${reached} of ${counted(columns.length, 'device')}`),
      ]
    : [element('b', {}, rule.untestable ? 'Untestable' : 'Not tested'), element('small', {}, rule.untestable)];
  const row = element(
    'tr',
    {},
    element('td', {}, rule.text, sourceLine(id)),
    element('td', {}, rule.class),
    element('td', {}, `${members.length}`),
    element('td', {}, outcome),
  );
  return { standing, row };
}

/** @param {State} state */
export function coverageView(state) {
  const columns = shownColumns(state);
  const terms = searchTerms(state.q);
  const casesOf = grouped(cases, (each) => each.requirement);
  const entries = [...requirements]
    .filter(([id, rule]) => terms.every((found) => [id, rule.text, rule.section, rule.untestable ?? ''].some(found)))
    .filter(([, rule]) => !state.class || rule.class === state.class)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, rule]) => coverageOf(id, rule, casesOf.get(id) ?? [], columns));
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
