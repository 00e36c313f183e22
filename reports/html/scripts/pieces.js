// The pieces that look the same in every view.
import { element } from './dom.js';
import { data, requirements } from './results.js';

/** @type {Look} */
export const absentLook = { symbol: '·', tone: 'none', word: 'not in this run' };

/**
 * @param {Cell | undefined} cell
 * @returns {Look}
 */
export function lookOf(cell) {
  if (!cell) return absentLook;
  const look = data.looks[cell.outcome];
  return cell.status === 'flaky' ? { ...look, symbol: '≈', word: `flaky: ${look.word}` } : look;
}

/**
 * @param {Look} look
 * @param {string} [href]
 */
export function badge(look, href, text = look.word) {
  const symbol = element('i', { 'aria-hidden': 'true' }, `${look.symbol} `);
  return element(`${href ? 'a' : 'span'}.badge.${look.tone}`, { href, title: look.word }, symbol, text);
}

/** @param {number} column */
export function columnTitle(column) {
  const { device, version } = data.columns[column];
  return `${device.name} (${device.platform} ${version})`;
}

/**
 * The driver, and the device too where the driver does not tell the columns apart.
 * @param {number} column
 */
export function columnLabel(column) {
  const { device, version } = data.columns[column];
  const shared = data.columns.some(
    (other, i) => i !== column && other.version === version && other.device.platform === device.platform,
  );
  return shared ? columnTitle(column) : `${device.platform} ${version}`;
}

/**
 * A table with a column for each device.
 * @param {string} classes
 * @param {string} corner
 * @param {number[]} columns
 * @param {HTMLElement[]} rows
 */
export function deviceGrid(classes, corner, columns, rows) {
  const heads = columns.map((column) => {
    const { device, version } = data.columns[column];
    return element(
      'th',
      { scope: 'col', title: columnTitle(column) },
      element('small', {}, device.platform),
      element('b', {}, version),
      element('small', {}, device.name),
    );
  });
  return element(
    'div.scroller.tall',
    {},
    element(
      `table.grid.${classes}`,
      { style: `--columns:${columns.length}` },
      element('thead', {}, element('tr', {}, element('th', { scope: 'col' }, element('small', {}, corner)), heads)),
      element('tbody', {}, rows),
    ),
  );
}

/**
 * A requirement's id and its place in the specification. Result files are not trusted, so only https is linked.
 * @param {string} id
 */
export function sourceLine(id) {
  const rule = requirements.get(id);
  if (!rule) return element('p.source', {}, element('code', {}, id));
  const section = rule.link.startsWith('https://')
    ? element('a', { href: rule.link, target: '_blank', rel: 'noopener noreferrer' }, rule.section || rule.link)
    : rule.section;
  return element(
    'p.source',
    {},
    element('code', {}, id),
    ' · ',
    section,
    ' · ',
    rule.since ? `firm since ${rule.since}` : 'left open by the specification',
  );
}

/** @param {string} text */
export function emptyNote(text) {
  return element('p.empty', {}, text);
}
