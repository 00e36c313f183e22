// "/" goes to the search box, and the arrow keys move through a table.
import { byId } from './dom.js';

/** @type {Record<string, [down: number, right: number] | undefined>} */
const arrowSteps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const focusable = 'a, button, summary';

/**
 * @param {HTMLTableCellElement} from
 * @param {[number, number]} step
 * @returns {HTMLElement | null | undefined}
 */
function neighbourOf(from, [down, right]) {
  const row = /** @type {HTMLTableRowElement} */ (from.parentElement);
  const rows = down === 0 ? [row] : [...(from.closest('table')?.rows ?? [])].filter((other) => other.offsetHeight > 0);
  for (let y = rows.indexOf(row) + down, x = from.cellIndex + right; rows[y]?.cells[x]; y += down, x += right) {
    // The rows of suites have a control in their first cell only, and those of cases in all but the first.
    const found = rows[y].cells[x].querySelector(focusable) ?? (down === 0 ? null : rows[y].querySelector(focusable));
    if (found instanceof HTMLElement) return found;
  }
  return null;
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const { target } = event;
  if (!(target instanceof Element) || target.matches('input, select') || event.altKey || event.ctrlKey || event.metaKey)
    return;
  const step = arrowSteps[event.key];
  const from = target.closest('.grid td, .grid th');
  let next;
  if (event.key === '/' && !byId('filters').hidden) next = byId('filters').querySelector('input');
  else if (step && from instanceof HTMLTableCellElement) next = neighbourOf(from, step);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/**
 * A browser leaves a focused cell where it is if any of it is in the window, even under the first column.
 * @param {FocusEvent} event
 */
export function keepFocusInSight({ target }) {
  if (target instanceof Element && target.matches('.grid :focus-visible'))
    target.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}
