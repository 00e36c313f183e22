// Which cases and columns the filters leave.
import { changedFromBaseline } from './history.js';
import { allColumns, cases, cellOf, isFailure, requirements, textOf } from './results.js';
import { itemsOf } from './state.js';

/** @param {State} state */
export function shownColumns(state) {
  const chosen = itemsOf(state.devices);
  const columns = allColumns.filter((column) => chosen.includes(`${column}`));
  return columns.length > 0 ? columns : allColumns;
}

/** @param {State} state */
export function narrowsCases(state) {
  return Boolean(state.q || state.status || state.class || state.kind || state.diff);
}

/**
 * A test for each word of a search. `*` stands for any text, as it does in --filter.
 * @param {string} search
 * @returns {((text: string) => boolean)[]}
 */
export function searchTerms(search) {
  return search
    .toLowerCase()
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => {
      const pieces = word.split('*');
      return (text) => {
        const lower = text.toLowerCase();
        let from = 0;
        return pieces.every((piece) => {
          const found = lower.indexOf(piece, from);
          from = found + piece.length;
          return found >= 0;
        });
      };
    });
}

/**
 * @param {State} state
 * @param {Cell} cell
 */
export function cellMatches(state, cell) {
  const status = !state.status || (state.status === 'failing' ? isFailure(cell) : cell.status === state.status);
  return status && (!state.class || cell.class === state.class);
}

/**
 * @param {Case} each
 * @param {number[]} columns
 */
function differs(each, columns) {
  const first = cellOf(each, columns[0]);
  return columns.some((column) => {
    const cell = cellOf(each, column);
    return cell?.status !== first?.status || cell?.outcome !== first?.outcome || changedFromBaseline(each, column);
  });
}

/** @param {State} state */
export function shownCases(state) {
  if (!narrowsCases(state)) return cases;
  const columns = shownColumns(state);
  const kinds = itemsOf(state.kind);
  const terms = searchTerms(state.q);
  return cases.filter((each) => {
    if (kinds.length > 0 && !kinds.includes(each.kind)) return false;
    if (state.diff && !differs(each, columns)) return false;
    const cells = [...new Set(columns.map((column) => cellOf(each, column)))].filter((cell) => cell !== undefined);
    if (!cells.some((cell) => cellMatches(state, cell))) return false;
    const ofCase = [each.name, each.requirement, requirements.get(each.requirement)?.text ?? ''];
    return terms.every(
      (found) => ofCase.some(found) || cells.some((cell) => found(textOf(cell.message)) || found(cell.call ?? '')),
    );
  });
}
