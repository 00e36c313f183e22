// The page's data, and the questions that several views ask of it.
import { byId } from './dom.js';

/** @type {PageData} */
export const data = JSON.parse(byId('data').textContent ?? '');

/** @type {Case[]} */
export const cases = data.cases.map(([name, requirement, kind], index) => ({
  index,
  name: data.texts[name],
  requirement: data.texts[requirement],
  kind: data.texts[kind],
}));
export const caseNamed = new Map(cases.map((each) => [each.name, each]));
export const requirements = new Map(Object.entries(data.requirements));
export const allColumns = data.columns.map((_, column) => column);

const failingStatuses = new Set(['fail', 'crash', 'timeout', 'flaky']);

/** @param {Cell} cell */
export const isFailure = (cell) => failingStatuses.has(cell.status);
/** @param {Cell} cell */
export const isTested = (cell) => cell.status !== 'unsupported' && cell.status !== 'notrun';
/** @param {TextId | undefined} id */
export const textOf = (id) => (id === undefined ? '' : data.texts[id]);

/**
 * @param {Case} each
 * @param {number} column
 * @returns {Cell | undefined}
 */
export function cellOf(each, column) {
  const place = data.columns[column].cells[each.index];
  return place < 0 ? undefined : data.cells[place];
}

/** Counts cells, and remembers the worst. */
export class Tally {
  passed = 0;
  tested = 0;
  notRun = 0;
  /** @type {{each: Case, column: number, cell: Cell} | undefined} */
  worst;

  /**
   * @param {Case[]} some
   * @param {number[]} columns
   */
  constructor(some, columns) {
    for (const column of columns) {
      for (const each of some) {
        const cell = cellOf(each, column);
        if (!cell) continue;
        if (cell.status === 'pass') this.passed++;
        if (cell.status === 'notrun') this.notRun++;
        if (isTested(cell)) this.tested++;
        if (!this.worst || cell.outcome < this.worst.cell.outcome) this.worst = { each, column, cell };
      }
    }
  }
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}
