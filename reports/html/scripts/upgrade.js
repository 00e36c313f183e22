// The gate's verdict against a baseline, or on each step from one version of a driver to the next.
import { counted, disclosure, element } from './dom.js';
import { badge, columnLabel, columnTitle, lookOf } from './pieces.js';
import { Tally, caseNamed, data, grouped, requirements, textOf } from './results.js';
import { linkTo } from './state.js';

const upgradeParts = ['Regressions', 'Capability changes', 'Fixes', 'Other changes'];

/** @param {Change} change */
function partOf(change) {
  if (change.kind.endsWith('capability')) return 'Capability changes';
  if (change.kind === 'fixed' || change.kind === 'milder failure') return 'Fixes';
  return change.stops ? 'Regressions' : 'Other changes';
}

/**
 * @param {Change} change
 * @returns {Look}
 */
function changeLook(change) {
  const word = change.kind;
  if (word === 'fixed' || word === 'gained capability') return { symbol: '↑', tone: 'good', word };
  return change.stops ? { symbol: '↓', tone: 'bad', word } : { symbol: '→', tone: 'warn', word };
}

/**
 * @param {Change} change
 * @param {boolean} namesDevice
 */
function changeEntry(change, namesDevice) {
  const { column } = change;
  const members = change.cases.flatMap(([name]) => caseNamed.get(textOf(name)) ?? []);
  const worst = column === null ? undefined : new Tally(members, [column]).worst?.cell;
  const facts = [
    change.cases.length > 0 && counted(change.cases.length, 'case'),
    namesDevice && column !== null && `on ${columnLabel(column)}`,
    change.stops && partOf(change) !== 'Regressions' && 'stops the gate',
  ];
  const title = [
    badge(changeLook(change)),
    worst && worst.status !== 'pass' && badge(lookOf(worst)),
    requirements.get(change.subject)?.text ?? change.subject,
    element('small', {}, ` ${facts.filter(Boolean).join(', ')}`),
  ];
  if (change.cases.length === 0) return element('div.change', {}, title);
  return disclosure('details.change', title, () => [
    element(
      'ul',
      {},
      change.cases.map((ids) => {
        const [name, before, now] = ids.map(textOf);
        const href = caseNamed.has(name) && linkTo({ view: 'upgrade', case: name, device: `${column}` });
        return element(
          'li',
          {},
          element(href ? 'a' : 'span', { href }, element('code', {}, name)),
          element('small', {}, ` ${before || 'unknown'} → ${now}`),
        );
      }),
    ),
  ]);
}

/** @param {Upgrade} upgrade */
function upgradeHead({ older, devices, headline, tone }) {
  const differences = (/** @type {string} */ columns) =>
    element('a', { href: linkTo({ view: 'matrix', diff: '1', devices: columns }) }, 'The changed cases in the matrix');
  if (older === null) {
    // The verdict itself heads every view.
    return [
      ...devices.map(({ column, was, known }) =>
        element(
          'p.lead',
          {},
          element('b', {}, columnTitle(column)),
          was && `, was ${was}`,
          known.length > 0 && `; ${counted(known.length, 'known failure')}`,
        ),
      ),
      element('p.lead', {}, differences('')),
    ];
  }
  const newer = devices[0].column;
  return [
    element('h2', {}, `${columnLabel(older)} → ${data.columns[newer].version}`),
    element(`p.headline.${tone}`, {}, headline),
    element('p.lead', {}, differences(`${older},${newer}`)),
  ];
}

export function upgradeView() {
  return data.upgrades.map((upgrade) => {
    const byPart = grouped(upgrade.changes, partOf);
    const parts = upgradeParts.map((part) => {
      const changes = byPart.get(part);
      if (!changes) return part !== 'Other changes' && element('p.lead', {}, `${part}: none`);
      return disclosure(
        'details.part',
        [`${part}: ${changes.length}`],
        () => changes.map((change) => changeEntry(change, upgrade.devices.length > 1)),
        data.upgrades.length === 1 && part !== 'Other changes',
      );
    });
    return element('section.upgrade', {}, upgradeHead(upgrade), parts);
  });
}
