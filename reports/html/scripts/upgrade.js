// What broke and what was fixed: against a baseline, or in each step from one version of a driver to the next.
import { upgradeEntries } from './changes.js';
import { counted, disclosure, element, joined } from './dom.js';
import { badge, columnLabel, columnTitle, columnVersion, countLink, lookOf } from './pieces.js';
import { Tally, cases, cellOf, data, isFailure, kindTitles } from './results.js';
import { changeInScope, scopeTest, whyNoVerdict } from './scope.js';
import { linkWithin } from './state.js';

/** @typedef {import('./changes.js').Entry} Entry */

/** @type {[part: import('./changes.js').Part, title: string, about?: string][]} */
const laterParts = [
  ['fresh', 'Failures in what is newly supported', 'These cases could not run before, so no working program broke.'],
  ['untried', 'Failures in cases with no earlier result', 'Whether they failed before is not known.'],
  ['milder', 'Still failing, less badly'],
  ['other', 'Other changes'],
];

/** @param {Entry} entry */
const stopsGate = ({ change, steps, kind }) =>
  change?.stops ?? steps.some((step) => step.change.stops && (kind !== 'now supported' || step.change.kind === kind));

/**
 * @param {Entry} entry
 * @returns {Look}
 */
function entryLook(entry) {
  const { kind, part } = entry;
  const word = kind === 'now supported' ? 'runnable' : kind;
  if (/^(fixed|gained|now supported|faster)/.test(kind)) return { symbol: '↑', tone: 'good', word };
  const lost = part === 'broke' || (part === 'support' && stopsGate(entry));
  return lost ? { symbol: '↓', tone: 'bad', word } : { symbol: '→', tone: 'warn', word };
}

/**
 * @param {Entry} entry
 * @param {(each: Case) => boolean} inScope
 */
function partlyFixed({ part, column, source }, inScope) {
  if (part !== 'fixed' || column === null || !source) return false;
  return source.cause.cases.some((index) => {
    const cell = cellOf(cases[index], column);
    return cell && isFailure(cell) && inScope(cases[index]);
  });
}

/** @param {Entry} entry */
function stepList({ steps, column }) {
  const items = steps.map(({ name, before, now, each }) => {
    const href = each && linkWithin({ view: 'upgrade', case: name, device: `${column}` });
    return element(
      'li',
      {},
      element(href ? 'a' : 'span', { href, 'data-key': `${name} ${column}` }, element('code', {}, name)),
      element('small', {}, ` ${before || 'unknown'} → ${now}`),
    );
  });
  return element('ul', {}, items);
}

/**
 * @param {Entry} entry
 * @param {number} place The upgrade's.
 * @param {(each: Case) => boolean} inScope
 */
function entryBlock(entry, place, inScope) {
  const { column, source, steps, part } = entry;
  const { devices, older } = data.upgrades[place];
  const members = steps.flatMap(({ each }) => each ?? []);
  const failing = part !== 'fixed' && part !== 'support' && column !== null && new Tally(members, [column]).worst?.cell;
  const size = counted(steps.length, 'case');
  const partly = partlyFixed(entry, inScope);
  const kinds = part === 'support' ? [...new Set(members.map(({ kind }) => kindTitles.get(kind) ?? kind))] : [];
  const facts = [
    // The matrix has no row for a case that the new run lacks.
    steps.length > 0 &&
      (members.length < steps.length
        ? size
        : countLink(size, {
            set: `change.${place}.${entry.place}`,
            devices: `${older ?? ''},${column}`.replace(/^,/, ''),
          })),
    partly && 'other cases of this cause still fail',
    kinds.length > 0 && kinds.join(', '),
    devices.length > 1 && column !== null && `on ${columnLabel(column)}`,
    stopsGate(entry) !== (part === 'broke') && (part === 'broke' ? 'does not stop the gate' : 'stops the gate'),
    part !== 'fixed' &&
      source &&
      element(
        'a',
        { href: linkWithin({ view: 'causes', cause: source.cause.id, devices: `${source.column}` }) },
        'C file and bug report',
      ),
  ];
  const title = [
    entry.kind !== 'fails' && badge(partly ? { symbol: '↗', tone: 'warn', word: 'partly fixed' } : entryLook(entry)),
    failing && failing.status !== 'pass' && badge(lookOf(failing)),
    entry.title,
    element('small', {}, ' ', joined(facts, ' · ')),
    part !== 'fixed' && source?.cause.workaround && element('span.workaround', {}, source.cause.workaround),
  ];
  return steps.length > 0
    ? disclosure('details.change', title, () => [stepList(entry)])
    : element('div.change', {}, title);
}

/** @param {Upgrade} upgrade */
function upgradeHead({ older, devices }) {
  const columns = older === null ? '' : `${older},${devices[0].column}`;
  const href = linkWithin({ view: 'matrix', diff: '1', devices: columns });
  const differences = element('p.lead', {}, element('a', { href }, 'The changed cases in the matrix'));
  if (older !== null)
    return [element('h2', {}, `${columnLabel(older)} → ${columnVersion(devices[0].column)}`), differences];
  const lines = devices.map(({ column, was }) =>
    element('p.lead', {}, element('b', {}, columnTitle(column)), was && `, was ${was}`),
  );
  return [...lines, differences];
}

/**
 * The gate's own words, unless the reader has narrowed what it judges.
 * @param {State} state
 * @param {Upgrade} upgrade
 * @param {Entry[]} entries
 */
function upgradeHeadline(state, { older, devices, tone, headline, no_verdict }, entries) {
  // A baseline's verdict heads every view.
  if (!state.uses) return older !== null && element(`p.headline.${tone}`, {}, headline);
  if (entries.some(stopsGate)) return element('p.headline.bad', {}, 'STOP: what your application uses is affected');
  const reasons = devices.map(({ column }) => whyNoVerdict(state.uses, column));
  const why =
    no_verdict ||
    (reasons.every(Boolean) && reasons[0]) ||
    (older !== null && data.columns[older].uses.length > 0 && whyNoVerdict(state.uses, older));
  return why
    ? element('p.headline.unknown', {}, `NO VERDICT: ${why}`)
    : element('p.headline.good', {}, 'PASS: no regression in what your application uses');
}

/**
 * @param {State} state
 * @param {Upgrade} upgrade
 * @param {number} place
 */
function upgradeSection(state, upgrade, place) {
  const inScope = scopeTest(state.uses);
  const entries = upgradeEntries(place)
    .map((entry) => ({ ...entry, steps: entry.steps.filter(inScope) }))
    .filter(({ change, steps }) => (change ? changeInScope(state.uses, change) : steps.length > 0))
    .sort((a, b) => Number(partlyFixed(a, inScope)) - Number(partlyFixed(b, inScope)));
  /** @type {(some: Entry[]) => HTMLElement[]} */
  const blocks = (some) => some.map((entry) => entryBlock(entry, place, inScope));
  /** @type {(part: string, title: string, about?: string) => HTMLElement} */
  const partBlock = (part, title, about) => {
    const own = entries.filter((entry) => entry.part === part);
    const invalid = own.filter((entry) => entry.invalid);
    const valid = own.filter((entry) => !entry.invalid);
    return element(
      `section.part.${part}`,
      {},
      element('h3', {}, own.length > 0 ? title : `${title}: none`),
      about && element('p.lead', {}, about),
      valid.length === 0 && invalid.length > 0 && element('p.lead', {}, 'None in valid programs.'),
      blocks(valid),
      invalid.length > 0 &&
        disclosure('details.invalid', ['On invalid calls'], () => blocks(invalid), data.upgrades.length === 1),
    );
  };
  const [head, ...links] = upgradeHead(upgrade);
  return element(
    'section.upgrade',
    {},
    head,
    upgradeHeadline(state, upgrade, entries),
    links,
    element('div.beside', {}, partBlock('broke', 'Regressions'), partBlock('fixed', 'Fixes')),
    partBlock('support', 'Capability changes'),
    laterParts.filter(([part]) => entries.some((entry) => entry.part === part)).map((each) => partBlock(...each)),
  );
}

/** @param {State} state */
export function upgradeView(state) {
  return data.upgrades.map((upgrade, place) => upgradeSection(state, upgrade, place));
}
