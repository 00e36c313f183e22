// The matrix: suites that open into scenarios, and those into cases.
import { counted, element, joined, wrappable } from './dom.js';
import { absentLook, badge, countLink, deviceGrid, emptyNote, lookOf } from './pieces.js';
import { Tally, cases, cellOf, data, descriptions, groupName, grouped } from './results.js';
import { Sieve, caseFilters } from './selection.js';
import { amendState, itemsOf, linkTo } from './state.js';

// A filter unfolds what it finds, as deep as fits in this many rows.
const rowsUnfoldedByFilter = 150;
// More cells than this take too long to lay out; the rest come on request.
const cellsAtOnce = 3000;

/**
 * "118/120", which opens the cases that were tested.
 * @param {Tally} tally
 * @param {Partial<State>} group
 */
function passRate({ passed, tested, notRun }, group) {
  return joined(
    [
      tested > 0 && countLink(`${passed}/${tested}`, { ...group, status: 'tested' }),
      notRun > 0 && countLink(`${notRun} not run`, { ...group, status: 'notrun' }),
    ],
    ', ',
  );
}

/**
 * @param {Look} look
 * @param {Child[]} content
 */
function groupMark(look, content) {
  const symbol = element('i', { role: 'img', 'aria-label': look.word }, look.symbol);
  return element(`span.mark.${look.tone}`, { title: `worst: ${look.word}` }, symbol, ' ', content);
}

class MatrixRows {
  /** @type {(() => HTMLElement)[]} Built only as far as they are shown. */
  rows = [];

  /**
   * @param {State} state
   * @param {Sieve} sieve
   */
  constructor(state, sieve) {
    this.state = state;
    this.sieve = sieve;
    this.columns = sieve.columns;
    this.wholeGroups = [1, 2].map((depth) => grouped(sieve.whole, (each) => groupName(each, depth)));
    const { shown, search, narrows } = sieve;
    const scenarios = [...grouped(shown, (each) => groupName(each, 2))];
    const fitting = [scenarios.length, shown.length].filter((count) => count <= rowsUnfoldedByFilter).length;
    this.unfoldedDepth = narrows || shown.length <= 20 ? fitting : 0;
    const ranked = scenarios.map(([name, members]) => ({ members, fit: search?.fit(name) ?? 0 }));
    this.add(
      ranked.sort((a, b) => b.fit - a.fit).flatMap(({ members }) => members),
      1,
    );
  }

  /**
   * The group's total, whatever the filters; and above it, how many of its cases they leave, if not all.
   * @param {string} name
   * @param {Case[]} members
   * @param {number} depth
   * @param {number} column
   */
  groupCell(name, members, depth, column) {
    const group = { under: name, devices: `${column}` };
    const all = (this.wholeGroups[depth - 1].get(name) ?? []).filter((each) => cellOf(each, column));
    const whole = new Tally(all, [column]);
    const rate = passRate(whole, group);
    const matching = this.sieve.narrows ? members.filter((each) => this.sieve.matches(each, column)) : all;
    if (matching.length === all.length || rate.length === 0) {
      const look = lookOf(whole.worst?.cell);
      return element('td', {}, groupMark(look, rate.length > 0 ? rate : [look.word]));
    }
    const filters = { ...caseFilters(this.state), ...group };
    // On one device nothing differs, so a link for it must say which devices were compared.
    if (this.state.diff) filters.among = this.state.among || this.columns.join();
    const mark =
      matching.length === 0
        ? element('span.mark.none', {}, 'none shown')
        : groupMark(lookOf(new Tally(matching, [column]).worst?.cell), [
            countLink(`${matching.length} shown`, filters),
          ]);
    return element('td', {}, mark, element('small.whole', {}, rate, ' in all'));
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
      descriptions.has(name) && element('small.about', { title: descriptions.get(name) }, descriptions.get(name)),
    );
    const row = element(
      depth === 1 ? 'tr.suite' : 'tr.scenario',
      {},
      element('th', { scope: 'row' }, button),
      this.columns.map((column) => this.groupCell(name, members, depth, column)),
    );
    row.classList.toggle('chosen', name === this.state.case);
    row.addEventListener('click', ({ target }) => {
      if (target instanceof HTMLAnchorElement) return;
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
        this.sieve.matches(each, column) ? 'td' : 'td.unmatched',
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

/**
 * @param {State} state
 * @param {Sieve} sieve
 */
function supportNote(state, sieve) {
  if (!state.diff || state.diff === 'all') return false;
  const all = new Sieve({ ...state, diff: 'all' }).shown.length;
  return (
    all > sieve.shown.length &&
    element(
      'p.lead',
      {},
      'That one device runs a case and another does not is no difference here. Counting that too, ',
      countLink(counted(all, 'case'), { ...caseFilters(state), devices: state.devices, diff: 'all' }),
      all === 1 ? ' differs.' : ' differ.',
    )
  );
}

/**
 * For a view of failures, where a search for something that works would seem to find nothing.
 * @param {State} state
 * @param {Sieve} sieve
 */
export function otherMatches(state, { shown }) {
  const link = countLink(counted(shown.length, 'case'), { ...caseFilters(state), devices: state.devices });
  return shown.length > 0 && element('p.lead', {}, 'With those that do not fail, the matrix has ', link, ' for this.');
}

/** @param {State} state */
export function matrixView(state) {
  const sieve = new Sieve(state);
  const { shown, whole } = sieve;
  if (shown.length === 0)
    return [
      supportNote(state, sieve),
      emptyNote(cases.length > 0 ? 'No case matches.' : 'These results have no cases.'),
    ];
  const { rows, columns } = new MatrixRows(state, sieve);
  const step = Math.max(100, Math.floor(cellsAtOnce / columns.length));
  const most = Number(state.rows) || Math.max(step, state.case ? rows.length : 0);
  const share = shown.length < whole.length ? `${shown.length} of ` : '';
  const corner = element('span', { id: 'shown' }, `${share}${counted(whole.length, 'case')}; totals are passed/tested`);
  return [
    supportNote(state, sieve),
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
        element('a', { href: linkTo({ ...state, rows: `${most + step}` }), 'data-amends': '' }, 'Show more rows'),
      ),
    matrixKey(),
  ];
}
