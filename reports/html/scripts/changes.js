// The gate's changes, sorted by what they mean to a program and gathered by cause.
import { Tally, caseNamed, causeOf, cellOf, data, grouped, isFailure, requirements, textOf } from './results.js';

/**
 * @typedef {'broke' | 'fixed' | 'support' | 'fresh' | 'untried' | 'milder' | 'other'} Part
 * @typedef {{name: string, before: string, now: string, each: Case | undefined, needs: Needs, change: Change}} Step
 * @typedef {object} Entry
 * @property {number} place Among the entries of its upgrade.
 * @property {Part} part
 * @property {string} kind
 * @property {string} title
 * @property {number | null} column
 * @property {{cause: Cause, column: number} | undefined} source
 * @property {boolean} invalid
 * @property {Change | undefined} change Of an entry that is about no case.
 * @property {Step[]} steps
 * @property {CaseId[]} cases
 */

/**
 * @param {Change} change
 * @param {Step} [step]
 * @returns {Part}
 */
function partOf({ kind, stops, column }, step) {
  const cell = step?.each && column !== null ? cellOf(step.each, column) : undefined;
  // What could not run before, or was not run, has not broken.
  if (step && cell && isFailure(cell) && step.before === 'unsupported') return 'fresh';
  if (step && cell && isFailure(cell) && step.before === '') return 'untried';
  if (kind.endsWith('capability') || ['now supported', 'now unsupported', 'failure no longer tested'].includes(kind))
    return 'support';
  if (kind === 'fixed') return 'fixed';
  if (kind === 'milder failure') return 'milder';
  return stops || ['new failure', 'worse failure', 'new flaky case'].includes(kind) ? 'broke' : 'other';
}

/**
 * The entries that one case's change belongs to, each still without its cases.
 * @param {Upgrade} upgrade
 * @param {Step} step
 */
function headingsOf({ older, devices }, step) {
  const { change, each } = step;
  const { column, kind, subject } = change;
  const part = partOf(change, step);
  const plain = { column, source: undefined, invalid: false };
  const runnable = { ...plain, part: /** @type {Part} */ ('support'), kind: 'now supported', title: 'Became runnable' };
  if (kind === 'now supported') return [runnable];
  if (part === 'support') return [{ ...plain, part, kind: 'now unsupported', title: 'Can no longer run' }];
  if (kind === 'new case' && part === 'other') return [{ ...plain, part, kind, title: 'Not known to the old results' }];

  const where = part === 'fixed' ? (older ?? column) : column;
  const inBaseline = part === 'fixed' && older === null && devices.find((device) => device.column === column)?.causes;
  const cause =
    !each || where === null
      ? undefined
      : inBaseline
        ? inBaseline.find(({ cases }) => cases.includes(each.index))
        : causeOf(each, where);
  const rule = requirements.get(subject);
  const heading = {
    part,
    kind: part === 'fresh' || part === 'untried' ? 'fails' : kind,
    title: cause?.title ?? rule?.text ?? subject,
    column,
    source: cause && where !== null ? { cause, column: where } : undefined,
    invalid: cause ? !cause.valid : rule?.class === 'error_code',
  };
  return part === 'fresh' ? [heading, runnable] : [heading];
}

/**
 * @param {Upgrade} upgrade
 * @returns {Entry[]}
 */
function entriesOf(upgrade) {
  const ofNoCase = upgrade.changes
    .filter((change) => change.cases.length === 0)
    .map((change) => {
      const { kind, column, subject } = change;
      return {
        part: partOf(change),
        kind,
        title: subject,
        column,
        source: undefined,
        invalid: false,
        change,
        steps: [],
      };
    });
  const placed = upgrade.changes.flatMap((change) =>
    change.cases.flatMap((ids) => {
      const [name, before, now] = ids.map(textOf);
      const each = caseNamed.get(name);
      const step = { name, before, now, each, needs: each?.needs ?? data.needs[ids[3]], change };
      return headingsOf(upgrade, step).map((heading) => ({ heading, step }));
    }),
  );
  const groups = grouped(placed, ({ heading: { part, kind, column, source, title } }) =>
    [part, kind, column, source?.cause.id, title].join('\n'),
  );
  const ofCases = [...groups.values()].map((group) => {
    const { heading } = group[0];
    const steps = group.map(({ step }) => step);
    const where = heading.source?.column ?? heading.column;
    const members = steps.flatMap(({ each }) => each ?? []);
    const worst = new Tally(members, where === null ? [] : [where]).worst?.cell.outcome ?? 0;
    // A baseline says only how a fixed case used to end.
    const fatal = steps.some(({ before }) => heading.part === 'fixed' && /^(crash|timeout)/.test(before));
    return { ...heading, change: undefined, steps, worst: fatal ? -1 : worst };
  });
  ofCases.sort((a, b) => Number(a.invalid) - Number(b.invalid) || a.worst - b.worst || b.steps.length - a.steps.length);
  return [...ofNoCase, ...ofCases].map((entry, place) => ({
    ...entry,
    place,
    cases: entry.steps.flatMap(({ each }) => each?.index ?? []),
  }));
}

/** @type {Entry[][]} */
const knownEntries = [];

/** @param {number} upgrade A place in PageData.upgrades. */
export function upgradeEntries(upgrade) {
  return (knownEntries[upgrade] ??= entriesOf(data.upgrades[upgrade]));
}
