// What each CUDA memory call becomes on each device.
import { element } from './dom.js';
import { badge, deviceGrid } from './pieces.js';
import { allColumns, data } from './results.js';
import { linkTo } from './state.js';

/** @type {Record<string, {symbol: string, tone: string}>} */
const portingLooks = {
  direct: { symbol: '✓', tone: 'good' },
  'needs maps': { symbol: '⇆', tone: 'mild' },
  'with care': { symbol: '!', tone: 'poor' },
  broken: { symbol: '✗', tone: 'bad' },
  missing: { symbol: '–', tone: 'none' },
  'not tested': { symbol: '?', tone: 'unknown' },
};

/**
 * @param {PortingRow} row
 * @param {number} column
 */
function portingCell(row, column) {
  const look = { ...(portingLooks[row.state] ?? portingLooks['not tested']), word: row.state };
  return element(
    'td',
    {},
    badge(look, linkTo({ view: 'matrix', q: row.cases, devices: `${column}` })),
    row.way && element('small', {}, row.way),
    row.broken.map((way) => element('small.bad', {}, `✗ avoid ${way}`)),
    row.cautions.map((caution) => element('small', {}, `! ${caution}`)),
  );
}

export function portingView() {
  const rows = data.columns[0].porting.map(({ cuda }, i) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, cuda),
      allColumns.map((column) => portingCell(data.columns[column].porting[i], column)),
    ),
  );
  return [
    element(
      'p.lead',
      {},
      'The best OpenCL way that passed its cases. With "needs maps", the host must map the memory to use it. ' +
        '"With care" means that other cases of the same memory or calls fail, or that not all of it was tested.',
    ),
    deviceGrid('ruled', 'CUDA call', allColumns, rows),
  ];
}
