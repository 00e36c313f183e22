// The pieces that look the same in every view.
import { element } from './dom.js';
import { allColumns, data, grouped, requirements } from './results.js';
import { linkWithin } from './state.js';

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
export function columnVersion(column) {
  const { version, tag } = data.columns[column];
  return tag ? `${version}, ${tag}` : version;
}

/** @param {number} column */
export function columnTitle(column) {
  const { device } = data.columns[column];
  return `${device.name} (${device.platform} ${columnVersion(column)})`;
}

/** @type {(column: number) => string} */
const driverOf = (column) => `${data.columns[column].device.platform} ${columnVersion(column)}`;
const columnsOfDriver = grouped(allColumns, driverOf);

/** @param {number} column */
export const sharesDriver = (column) => columnsOfDriver.get(driverOf(column))?.length !== 1;

/**
 * The driver, and the device too where the driver does not tell the columns apart.
 * @param {number} column
 */
export function columnLabel(column) {
  return sharesDriver(column) ? columnTitle(column) : driverOf(column);
}

/**
 * A number, or words with one, that open the matrix on exactly the cases that they count.
 * @param {string | number} text
 * @param {Partial<State>} filters
 */
export function countLink(text, filters) {
  return element('a.count', { href: linkWithin({ view: 'matrix', ...filters }) }, `${text}`);
}

/**
 * A table with a column for each device.
 * @param {string} classes
 * @param {Child} corner
 * @param {number[]} columns
 * @param {HTMLElement[]} rows
 */
export function deviceGrid(classes, corner, columns, rows) {
  const heads = columns.map((column) => {
    const { device, version, tag } = data.columns[column];
    return element(
      'th',
      { scope: 'col', title: columnTitle(column) },
      element('small', {}, device.platform),
      element('b', {}, version),
      tag && element('b.tag', {}, tag),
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
