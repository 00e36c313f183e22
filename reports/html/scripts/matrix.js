// The matrix: suites that open into scenarios, and those into cases.
import { counted, element, wrappable } from './dom.js';
import { absentLook, badge, deviceGrid, emptyNote, lookOf } from './pieces.js';
import { Tally, cases, cellOf, data, grouped } from './results.js';
import { narrowsCases, shownCases, shownColumns } from './selection.js';
import { amendState, itemsOf, linkTo } from './state.js';

// A filter unfolds what it finds, as deep as fits in this many rows.
const rowsUnfoldedByFilter = 150;
// More cells than this take too long to lay out; the rest come on request.
const cellsAtOnce = 8000;

/**
 * @param {Case} each
 * @param {number} depth 1 for the suite, 2 for the scenario.
 */
const groupName = (each, depth) => each.name.split('.', depth).join('.');

/** @param {Tally} tally */
function tallyMark(tally) {
  const look = lookOf(tally.worst?.cell);
  const rate = `${tally.passed}/${tally.tested}${tally.notRun > 0 ? `, ${tally.notRun} not run` : ''}`;
  const text = tally.tested > 0 ? rate : look.word;
  return element(
    `span.mark.${look.tone}`,
    { title: tally.tested > 0 ? `${rate}; worst: ${look.word}` : text },
    element('i', { role: 'img', 'aria-label': look.word }, look.symbol),
    ` ${text}`,
  );
}

class MatrixRows {
  /** @type {(() => HTMLElement)[]} Built only as far as they are shown. */
  rows = [];

  /**
   * @param {State} state
   * @param {Case[]} shown
   */
  constructor(state, shown) {
    this.state = state;
    this.columns = shownColumns(state);
    const scenarios = new Set(shown.map((each) => groupName(each, 2))).size;
    const fitting = [scenarios, shown.length].filter((count) => count <= rowsUnfoldedByFilter).length;
    this.unfoldedDepth = narrowsCases(state) || shown.length <= 20 ? fitting : 0;
    this.add(shown, 1);
  }

  /**
   * @param {Case[]} some
   * @param {number} depth
   */
  add(some, depth) {
    for (const [name, members] of grouped(some, (each) => (depth > 2 ? each.name : groupName(each, depth)))) {
      if (members.length === 1 && members[0].name === name) {
        this.rows.push(() => this.caseRow(members[0], depth));
        continue;
      }
      const wanted =
        depth <= this.unfoldedDepth ||
        itemsOf(this.state.open).includes(name) ||
        this.state.case.startsWith(`${name}.`);
      const open = wanted && !itemsOf(this.state.shut).includes(name);
      this.rows.push(() => this.groupRow(name, members, depth, open));
      if (open) this.add(members, depth + 1);
    }
  }

  /**
   * @param {string} name
   * @param {Case[]} members
   * @param {number} depth
   * @param {boolean} open
   */
  groupRow(name, members, depth, open) {
    const button = element(
      'button',
      { type: 'button', 'aria-expanded': `${open}`, 'data-key': name },
      wrappable(depth === 1 ? name : name.slice(name.indexOf('.') + 1)),
      ' ',
      element('small', {}, `${members.length}`),
    );
    const row = element(
      depth === 1 ? 'tr.suite' : 'tr.scenario',
      {},
      element('th', { scope: 'row' }, button),
      this.columns.map((column) => element('td', {}, tallyMark(new Tally(members, [column])))),
    );
    row.classList.toggle('chosen', name === this.state.case);
    row.addEventListener('click', () => {
      /** @type {(list: string, holds: boolean) => string} */
      const listed = (list, holds) =>
        [...itemsOf(list).filter((item) => item !== name), ...(holds ? [name] : [])].join();
      amendState({ open: listed(this.state.open, !open), shut: listed(this.state.shut, open) });
    });
    return row;
  }

  /**
   * @param {Case} each
   * @param {number} depth
   */
  caseRow(each, depth) {
    const marks = this.columns.map((column) => {
      const look = lookOf(cellOf(each, column));
      const href = linkTo({ ...this.state, case: each.name, device: `${column}` });
      return element(
        'td',
        {},
        element(
          `a.mark.${look.tone}`,
          { href, title: look.word, 'data-key': `${each.name} ${column}` },
          element('i', { 'aria-hidden': 'true' }, `${look.symbol} `),
          look.word,
        ),
      );
    });
    const label =
      each.name
        .split('.')
        .slice(depth - 1)
        .join('.') || each.name;
    const row = element(
      depth > 2 ? 'tr.case' : 'tr.case.direct',
      { 'data-case': each.name },
      element('th', { scope: 'row', title: each.name }, wrappable(label)),
      marks,
    );
    row.classList.toggle('chosen', each.name === this.state.case);
    return row;
  }
}

function matrixKey() {
  const looks = [...data.looks, { symbol: '≈', tone: 'bad', word: 'flaky' }, absentLook];
  return element(
    'p.key',
    {},
    looks.map((look) => badge(look)),
  );
}

/** @param {State} state */
export function matrixView(state) {
  const shown = shownCases(state);
  if (shown.length === 0) return [emptyNote(cases.length > 0 ? 'No case matches.' : 'These results have no cases.')];
  const { rows, columns } = new MatrixRows(state, shown);
  const step = Math.max(200, Math.floor(cellsAtOnce / columns.length));
  const most = Number(state.rows) || step;
  const share = shown.length < cases.length ? `${shown.length} of ` : '';
  const corner = `${share}${counted(cases.length, 'case')}: passed/tested`;
  return [
    deviceGrid(
      'matrix',
      corner,
      columns,
      rows.slice(0, most).map((build) => build()),
    ),
    rows.length > most &&
      element(
        'p',
        {},
        element(
          'a',
          { href: linkTo({ ...state, rows: `${most + step}` }) },
          `Show more (${counted(rows.length - most, 'row')} left)`,
        ),
      ),
    matrixKey(),
  ];
}
