// What each CUDA memory call becomes on each device.
import { element } from './dom.js';
import { badge, countLink, deviceGrid } from './pieces.js';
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
 * @param {number} place
 * @param {number} column
 */
function portingCell(place, column) {
  const row = data.columns[column].porting[place];
  const devices = `${column}`;
  const cautions = row.cautions.map(([text, counts], i) => {
    const at = text.search(/\d+\D*$/);
    const filters = { set: `caution.${column}.${place}.${i}`, devices, uses: '' };
    return element(
      'small',
      {},
      '! ',
      counts.length > 0 ? [text.slice(0, at), countLink(text.slice(at), filters)] : text,
    );
  });
  const look = { ...(portingLooks[row.state] ?? portingLooks['not tested']), word: row.state };
  return element(
    'td',
    {},
    badge(look, linkTo({ view: 'matrix', under: row.scenario, devices })),
    row.way && element('small', {}, row.way),
    row.costs.map((cost) => element('small.cost', {}, cost)),
    row.broken.map((way) => element('small.bad', {}, `✗ avoid ${way}`)),
    cautions,
  );
}

export function portingView() {
  const rows = data.columns[0].porting.map(({ cuda }, i) =>
    element(
      'tr',
      {},
      element('th', { scope: 'row' }, cuda),
      allColumns.map((column) => portingCell(i, column)),
    ),
  );
  return [
    element(
      'p.lead',
      {},
      'The best OpenCL way that passed its cases. With "needs maps", the host must map the memory to use it. ' +
        '"With care" means that other cases of the same memory or calls fail, or that not all of it was tested. ',
      data.columns.some(({ porting }) => porting.some((row) => row.costs.length > 0))
        ? 'The costs are medians, measured on the memory of that way.'
        : 'For what each way costs, add the results of "svmcheck measure" to this report.',
    ),
    deviceGrid('ruled', 'CUDA call', allColumns, rows),
  ];
}
