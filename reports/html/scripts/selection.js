// Which results the filters leave. A filter chooses what is shown, and never changes a total.
import { changedFromBaseline } from './history.js';
import { allColumns, causeOf, cellOf, isFailure, isTested, outcomeKey, ruleOf } from './results.js';
import { casesInScope } from './scope.js';
import { Search } from './search.js';
import { caseSet } from './sets.js';
import { barFilters, itemsOf, linkFilters } from './state.js';

/** @param {State} state */
export function shownColumns(state) {
  const chosen = itemsOf(state.devices);
  const columns = allColumns.filter((column) => chosen.includes(`${column}`));
  return columns.length > 0 ? columns : allColumns;
}

/**
 * The filters of a state that choose among the cases.
 * @param {State} state
 * @returns {Partial<State>}
 */
export function caseFilters(state) {
  const used = [...barFilters, ...linkFilters].filter((name) => name !== 'devices' && state[name]);
  return Object.fromEntries(used.map((name) => [name, state[name]]));
}

/** @type {Map<string, (cell: Cell) => boolean>} */
export const statusGroups = new Map([
  ['failing', isFailure],
  ['tested', isTested],
]);

/**
 * Whether a case ends in two ways. That one device lacks what it needs is a difference only if `ofSupport`.
 * @param {Case} each
 * @param {number[]} columns
 * @param {boolean} ofSupport
 */
function differs(each, columns, ofSupport) {
  const cells = columns.map((column) => cellOf(each, column)).filter((cell) => ofSupport || (cell && isTested(cell)));
  return (
    cells.some((cell) => cell?.status !== cells[0]?.status || cell?.outcome !== cells[0]?.outcome) ||
    columns.some((column) => changedFromBaseline(each, column, ofSupport))
  );
}

export class Sieve {
  /** @param {State} state */
  constructor(state) {
    this.columns = shownColumns(state);
    /** The cases that totals are made of. */
    this.whole = casesInScope(state.uses);
    this.narrows = Object.keys(caseFilters(state)).length > 0;
    this.search = state.q.trim() ? new Search(state.q) : undefined;

    const kinds = itemsOf(state.kind);
    const outcomes = itemsOf(state.outcome);
    const compared = state.among ? shownColumns({ ...state, devices: state.among }) : this.columns;
    const set = state.set ? new Set(caseSet(state.set)?.cases) : undefined;
    const hasStatus = statusGroups.get(state.status) ?? ((cell) => !state.status || cell.status === state.status);
    /** @type {(each: Case) => boolean} */
    const caseFits = (each) =>
      (kinds.length === 0 || kinds.includes(each.kind)) &&
      (!state.under || `${each.name}.`.startsWith(`${state.under}.`)) &&
      (!set || set.has(each.index)) &&
      (!state.diff || differs(each, compared, state.diff === 'all'));
    /** @type {(each: Case, column: number) => boolean} For one of the `shown` cases. */
    this.matches = (each, column) => {
      const cell = cellOf(each, column);
      return (
        cell !== undefined &&
        hasStatus(cell) &&
        (!state.class || cell.class === state.class) &&
        (!state.program || state.program === (cell.invalid ? 'invalid' : 'valid')) &&
        (outcomes.length === 0 || outcomes.includes(outcomeKey(cell))) &&
        (!state.rule || ruleOf(each, cell) === state.rule) &&
        (!state.cause || causeOf(each, column)?.id === state.cause) &&
        (!this.search || this.search.finds(each, column, cell))
      );
    };
    /** Those that match on at least one device. */
    this.shown = this.whole.filter(
      (each) => caseFits(each) && this.columns.some((column) => this.matches(each, column)),
    );
    this.shownSet = new Set(this.shown);
  }

  /**
   * @param {Case} each
   * @param {number} column
   */
  shows(each, column) {
    return this.shownSet.has(each) && this.matches(each, column);
  }
}
