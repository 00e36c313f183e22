// All that each device says of itself, and where it was run.
import { element } from './dom.js';
import { deviceGrid } from './pieces.js';
import { allColumns, data } from './results.js';

/** @param {Column['device']['capabilities'][string] | undefined} value */
function factText(value) {
  if (typeof value === 'boolean') return value ? '✓ yes' : '– no';
  return Array.isArray(value) ? value.join(', ') : `${value ?? ''}`;
}

export function devicesView() {
  const facts = data.columns.map(({ device, host, run }) => {
    const { vendor, type, icd, library, loader, layers, capabilities } = device;
    const claimsFirst = Object.entries(capabilities).sort(
      ([, a], [, b]) => Number(typeof b === 'boolean') - Number(typeof a === 'boolean'),
    );
    const driver = { vendor, type, icd, library, loader, layers };
    const { name, ...system } = host;
    const about = Object.entries({ host: name, ...system, ...run }).filter(([, value]) => value);
    return new Map([...claimsFirst, ...Object.entries(driver), ...about]);
  });
  const rows = [...new Set(facts.flatMap((each) => [...each.keys()]))].map((key) => {
    const texts = facts.map((each) => factText(each.get(key)));
    return element(
      new Set(texts).size > 1 ? 'tr.differs' : 'tr',
      {},
      element('th', { scope: 'row' }, key),
      texts.map((text) => element('td', {}, text)),
    );
  });
  return [deviceGrid('ruled', allColumns.length > 1 ? 'In bold where they differ' : 'Property', allColumns, rows)];
}
