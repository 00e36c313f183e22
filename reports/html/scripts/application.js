// The summary for the reader's application: whether each device runs what it uses, and what to avoid there.
import { shownCauses } from './causes.js';
import { counted, element, joined } from './dom.js';
import { countLink, deviceGrid } from './pieces.js';
import { Tally, allColumns, data } from './results.js';
import { wordsMeant } from './scope.js';
import { Sieve } from './selection.js';
import { linkWithin } from './state.js';

/**
 * @param {string} tone
 * @param {string} symbol
 * @param {Child} words
 * @param {Child[]} reasons
 */
function verdictCell(tone, symbol, words, reasons) {
  const mark = element('i', { 'aria-hidden': 'true' }, symbol);
  return element(
    'td',
    {},
    element(`div.verdict.${tone}`, {}, mark, element('b', {}, words), element('small', {}, joined(reasons, '; '))),
  );
}

/**
 * @param {Sieve} sieve
 * @param {number} column
 * @param {{word: UseWord, users: Case[]}[]} words
 */
function answerCell(sieve, column, words) {
  const { device, complete } = data.columns[column];
  const devices = `${column}`;
  const lacking = words.filter(({ word }) => device.capabilities[word.claim] === false);
  /** @type {(some: {word: UseWord}[]) => string} */
  const named = (some) => some.map(({ word }) => word.name).join(', ');
  if (lacking.length > 0) return verdictCell('none', '–', 'No', [`it does not offer ${named(lacking)}`]);

  const { passed, tested, failed, notRun } = new Tally(sieve.whole, [column]);
  const untested = words.filter(({ users }) => new Tally(users, [column]).tested === 0);
  const doubts = [
    notRun > 0 && countLink(`${notRun} not run`, { status: 'notrun', devices }),
    notRun === 0 && !complete && 'the run did not finish',
    untested.length > 0 && `not tested: ${named(untested)}`,
  ];
  const sure = tested > 0 && !doubts.some(Boolean);
  if (failed > 0) {
    const bugs = counted(shownCauses(sieve, column).length, 'bug');
    const broken = 2 * failed > tested;
    const text = broken ? 'No, it is broken' : sure ? `Yes, but avoid ${bugs}` : `Avoid ${bugs}`;
    const share = [
      countLink(failed, { status: 'failing', devices }),
      ' of ',
      countLink(tested, { status: 'tested', devices }),
      ' fail',
    ];
    const link = element('a', { href: linkWithin({ view: 'causes', devices }) }, text);
    return verdictCell(broken ? 'bad.alarm' : 'poor', broken ? '✗' : '!', link, [
      element('span', {}, share),
      ...doubts,
    ]);
  }
  const passes = passed > 0 && countLink(`${passed} pass`, { outcome: 'pass', devices });
  if (!sure) return verdictCell('unknown', '?', 'Not known', [passes, ...doubts]);
  const warnings = tested > passed && countLink(`${tested - passed} △`, { status: 'warn', devices });
  return verdictCell('good', '✓', data.columns[column].partial ? 'Yes, as tested' : 'Yes', [passes, warnings]);
}

/**
 * @param {Sieve} sieve
 * @param {number} column
 */
function avoidCell(sieve, column) {
  const items = shownCauses(sieve, column).map(({ id, title, workaround }) =>
    element(
      'li',
      {},
      element('a', { href: linkWithin({ view: 'causes', cause: id, devices: `${column}` }) }, title),
      workaround && element('span.workaround', {}, workaround),
    ),
  );
  return element('td', {}, items.length > 0 ? element('ul', {}, items) : element('small', {}, 'Nothing found'));
}

/** @param {State} state */
export function applicationView(state) {
  const sieve = new Sieve({ ...state, devices: '' });
  const words = wordsMeant(state.uses).map((word) => ({
    word,
    users: sieve.whole.filter((each) => word.means.every((part) => each.needs.uses.includes(part))),
  }));
  /** @type {(role: string, title: string, cell: (column: number) => HTMLElement) => HTMLElement} */
  const row = (role, title, cell) =>
    element(`tr.${role}`, {}, element('th', { scope: 'row' }, title), allColumns.map(cell));
  return [
    deviceGrid(`summary.application${allColumns.length === 1 ? '.single' : ''}`, '', allColumns, [
      row('answer', 'Can my application run?', (column) => answerCell(sieve, column, words)),
      row('avoid', 'What to avoid', (column) => avoidCell(sieve, column)),
    ]),
  ];
}
