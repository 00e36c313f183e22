// The summary for the reader's application: whether each device runs what it uses, and what to avoid there.
import { shownCauses } from './causes.js';
import { counted, element, joined } from './dom.js';
import { countLink, deviceGrid } from './pieces.js';
import { Tally, allColumns, data } from './results.js';
import { usesOfRuns, whyNoVerdict, wordsMeant, wordsNotOffered } from './scope.js';
import { Sieve } from './selection.js';
import { blankState, itemsOf, linkWithin } from './state.js';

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

/** @param {UseWord[]} words */
const wordNames = (words) => words.map(({ name }) => name).join(', ');

/**
 * @param {string} uses
 * @param {Sieve} sieve
 * @param {number} column
 * @param {{word: UseWord, users: Case[]}[]} kinds
 */
function answerCell(uses, sieve, column, kinds) {
  const { complete, partial } = data.columns[column];
  const devices = `${column}`;
  const lacking = wordsNotOffered(uses, column);
  if (lacking.length > 0) return verdictCell('none', '–', 'No', [`it does not offer ${wordNames(lacking)}`]);

  const { passed, tested, failed, notRun } = new Tally(sieve.whole, [column]);
  const untested = kinds.filter(({ users }) => new Tally(users, [column]).tested === 0).map(({ word }) => word);
  const doubts = [
    notRun > 0 && countLink(`${notRun} not run`, { status: 'notrun', devices }),
    notRun === 0 && !complete && 'the run did not finish',
    untested.length > 0 && `not tested: ${wordNames(untested)}`,
    whyNoVerdict(uses, column),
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
  return verdictCell('good', '✓', partial ? 'Yes, as tested' : 'Yes', [passes, warnings]);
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
export function applicationView({ uses: chosen }) {
  const uses = chosen || usesOfRuns;
  const sieve = new Sieve({ ...blankState, uses: chosen });
  const kinds = wordsMeant(uses)
    .filter(({ name, kind }) => kind && itemsOf(uses).includes(name))
    .map((word) => ({
      word,
      users: sieve.whole.filter((each) => word.means.every((part) => each.needs.uses.includes(part))),
    }));
  /** @type {(role: string, title: string, cell: (column: number) => HTMLElement) => HTMLElement} */
  const row = (role, title, cell) =>
    element(`tr.${role}`, {}, element('th', { scope: 'row' }, title), allColumns.map(cell));
  return [
    deviceGrid(`summary.application${allColumns.length === 1 ? '.single' : ''}`, '', allColumns, [
      row('answer', 'Can my application run?', (column) => answerCell(uses, sieve, column, kinds)),
      row('avoid', 'What to avoid', (column) => avoidCell(sieve, column)),
    ]),
  ];
}
