// The page's data, and the questions that several views ask of it.
import { byId } from './dom.js';

/** @type {PageData} */
export const data = JSON.parse(byId('data').textContent ?? '');

/** @type {Case[]} */
export const cases = data.cases.map(([name, requirement, kind, needs], index) => ({
  index,
  name: data.texts[name],
  requirement: data.texts[requirement],
  kind: data.texts[kind],
  needs: data.needs[needs],
}));
export const caseNamed = new Map(cases.map((each) => [each.name, each]));
export const requirements = new Map(Object.entries(data.requirements));
export const descriptions = new Map(Object.entries(data.descriptions));
export const kindTitles = new Map(data.kinds);
export const allColumns = data.columns.map((_, column) => column);

const failingStatuses = new Set(['fail', 'crash', 'timeout', 'flaky']);

/** @param {Cell} cell */
export const isFailure = (cell) => failingStatuses.has(cell.status);
/** @param {Cell} cell */
export const outcomeKey = (cell) => data.looks[cell.outcome].key ?? '';
/** @param {Cell} cell A pass that the ICD loader earned says nothing of the driver. */
export const isTested = (cell) =>
  cell.status !== 'unsupported' && cell.status !== 'notrun' && outcomeKey(cell) !== 'loader';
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

/**
 * The rule that a result counts for. A failure goes to the rule that was broken, which may not be its case's.
 * @param {Case} each
 * @param {Cell | undefined} cell
 */
export const ruleOf = (each, cell) => cell?.requirement ?? each.requirement;

/**
 * @param {Case} each
 * @param {number} depth 1 for the suite, 2 for the scenario.
 */
export const groupName = (each, depth) => each.name.split('.', depth).join('.');

/** @type {Map<CaseId, Cause>[]} */
const causesByCase = data.columns.map(
  ({ causes }) => new Map(causes.flatMap((cause) => cause.cases.map((index) => [index, cause]))),
);

/**
 * @param {Case} each
 * @param {number} column
 */
export const causeOf = (each, column) => causesByCase[column].get(each.index);

/** Counts cells, and remembers the worst. */
export class Tally {
  passed = 0;
  tested = 0;
  failed = 0;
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
        if (isTested(cell)) {
          this.tested++;
          if (cell.status === 'pass') this.passed++;
          else if (isFailure(cell)) this.failed++;
        } else if (cell.status === 'notrun') {
          this.notRun++;
        }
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

/**
 * Those of the cases that a column has, by the rule that their results count for.
 * @param {Case[]} some
 * @param {number} column
 */
export function casesByRule(some, column) {
  return grouped(
    some.filter((each) => cellOf(each, column)),
    (each) => ruleOf(each, cellOf(each, column)),
  );
}
