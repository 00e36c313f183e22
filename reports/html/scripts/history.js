// What a baseline, or the driver's version before, says of a cell.
import { cellOf, data, isTested, textOf } from './results.js';

/** @type {Map<string, string>[]} For each column, how its changed cases used to end. */
const formerly = data.columns.map(() => new Map());
/** @type {Set<string>[]} */
const knownFailures = data.columns.map(() => new Set());

for (const upgrade of data.upgrades) {
  for (const change of upgrade.changes) {
    if (change.column === null) continue;
    for (const [name, before] of change.cases) formerly[change.column].set(textOf(name), textOf(before));
  }
  for (const device of upgrade.devices) knownFailures[device.column] = new Set(device.known.map(textOf));
}

/**
 * @param {Case} each
 * @param {number} column
 * @param {boolean} ofSupport Whether it is a change that only one of the two could run the case.
 */
export function changedFromBaseline(each, column, ofSupport) {
  const before = data.upgrades[0]?.older === null ? formerly[column].get(each.name) : undefined;
  const cell = cellOf(each, column);
  return before !== undefined && (ofSupport || Boolean(before && before !== 'unsupported' && cell && isTested(cell)));
}

/**
 * @param {Case} each
 * @param {number} column
 */
export function historyNote(each, column) {
  const source = data.upgrades[0]?.older === null ? 'In the baseline' : 'In the version before';
  const before = formerly[column].get(each.name);
  if (before) return `${source}: ${before}.`;
  return knownFailures[column].has(each.name) ? `${source} it fails too.` : '';
}
