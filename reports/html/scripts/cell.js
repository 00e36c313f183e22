// One case on one device: enough to file a bug against the driver.
import { byId, element } from './dom.js';
import { causeActions, commandBlock } from './handover.js';
import { historyNote } from './history.js';
import { badge, columnLabel, columnTitle, lookOf, sourceLine } from './pieces.js';
import { repeatCommand, reproCommand } from './report.js';
import { allColumns, caseNamed, causeOf, cellOf, descriptions, groupName } from './results.js';
import { requirements, ruleOf, textOf } from './results.js';
import { amendState, currentState, linkTo, linkWithin } from './state.js';

const sheet = /** @type {HTMLDialogElement} */ (byId('cell'));

/** @param {ByteDifference} bytes */
function bytesBlock(bytes) {
  const expected = bytes.expected.split(' ');
  const got = bytes.got.split(' ');
  /** @type {(label: string, mine: string[], other: string[]) => HTMLElement} */
  const line = (label, mine, other) =>
    element(
      `span.${label}`,
      {},
      `\n${label.padEnd(10)}`,
      mine.flatMap((pair, i) => [pair === other[i] ? pair : element('mark', {}, pair), ' ']),
    );
  return element(
    'pre.bytes',
    {},
    `from byte ${bytes.offset}`,
    line('expected', expected, got),
    line('got', got, expected),
  );
}

/**
 * @param {string} title
 * @param {...Child} content
 */
function sheetPart(title, ...content) {
  return content.some(Boolean) && element('section', {}, element('h3', {}, title), content);
}

/**
 * @param {Cell} cell
 * @param {string} command
 */
function evidence(cell, command) {
  /** @param {string | undefined} text */
  const block = (text) => text && element('pre', {}, text);
  const inFlight = cell.status === 'crash' || cell.status === 'timeout';
  return [
    sheetPart(
      cell.status === 'unsupported' ? 'Why not' : 'What happened',
      block(textOf(cell.message)),
      cell.bytes && bytesBlock(cell.bytes),
    ),
    sheetPart(inFlight ? 'Call in flight' : 'Call', cell.call && element('code', {}, cell.call)),
    sheetPart('Fails only after', block(cell.after?.join('\n'))),
    sheetPart('The driver printed', block(textOf(cell.output))),
    sheetPart('Run it again', commandBlock(command)),
  ];
}

/**
 * @param {State} state
 * @param {Case} each
 * @param {number} column
 */
function cellArticle(state, each, column) {
  const cell = cellOf(each, column);
  const id = ruleOf(each, cell);
  const rule = requirements.get(id);
  const about = descriptions.get(groupName(each, 2));
  const cause = causeOf(each, column);
  const repro = reproCommand(each, column);
  const past = historyNote(each, column);
  const others = allColumns.map((other) => {
    const chip = badge(lookOf(cellOf(each, other)), linkTo({ ...state, device: `${other}` }), columnLabel(other));
    if (other === column) chip.setAttribute('aria-current', 'true');
    return chip;
  });
  return element(
    'article',
    {},
    element(
      'header',
      {},
      element('h2', { id: 'cell-title' }, each.name),
      element('form', { method: 'dialog' }, element('button', {}, 'Close')),
    ),
    element('p', {}, badge(lookOf(cell)), ` on ${columnTitle(column)}`),
    past && element('p.aside', {}, past),
    about && element('p', {}, about),
    cause &&
      sheetPart(
        'Its cause',
        element('a', { href: linkWithin({ view: 'causes', cause: cause.id, devices: `${column}` }) }, cause.title),
        cause.workaround && element('p.workaround', {}, cause.workaround),
        causeActions(cause, column),
      ),
    sheetPart('The rule', rule && element('p', {}, rule.text), id && sourceLine(id)),
    cell && evidence(cell, repeatCommand(each, column)),
    repro && sheetPart('Write this case as a C file', commandBlock(repro)),
    others.length > 1 && sheetPart('On each device', element('div.chips', {}, others)),
  );
}

/** @param {State} state */
export function showCell(state) {
  const each = caseNamed.get(state.case);
  const column = allColumns.find((other) => `${other}` === state.device);
  if (!each || column === undefined) {
    sheet.close();
    return;
  }
  sheet.replaceChildren(cellArticle(state, each, column));
  if (sheet.open) /** @type {HTMLElement | null} */ (sheet.querySelector('[aria-current]'))?.focus();
  else sheet.showModal();
}

sheet.addEventListener('close', () => {
  if (!sheet.open && currentState().device) amendState({ device: '' });
});
// The article fills the dialog, so a click on the dialog itself is one on its backdrop.
sheet.addEventListener('mousedown', (event) => {
  if (event.target === sheet) sheet.close();
});

// Opening a cell is no step in the browser's history, so that Back undoes the last filter or view.
addEventListener('click', (event) => {
  const link = event.target instanceof Element && event.target.closest('a[href*="&device="], a[data-amends]');
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.replace(link.hash);
});
