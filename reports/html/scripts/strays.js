// What a link names and this report lacks, such as a case of another version of svmcheck.
import { byId, element, joined } from './dom.js';
import { allColumns, caseNamed, data, kindTitles, requirements } from './results.js';
import { isUse } from './scope.js';
import { statusGroups } from './selection.js';
import { caseSet } from './sets.js';
import { isGroupName, itemsOf, linkWithin } from './state.js';

/** @param {string} name */
const isCaseOrGroup = (name) => caseNamed.has(name) || isGroupName(name);
/** @param {string} text */
const isColumn = (text) => allColumns.some((column) => `${column}` === text);
/** @type {(name: string) => (value: string) => boolean} */
const isOptionOf = (name) => (value) =>
  Boolean(document.querySelector(`[name=${name}] [value="${CSS.escape(value)}"]:not(.added)`));

/** @type {[key: keyof State, noun: string, exists: (value: string) => boolean, isList?: boolean][]} */
const namedThings = [
  ['case', 'case', isCaseOrGroup],
  ['under', 'suite or scenario', isCaseOrGroup],
  ['device', 'device number', isColumn],
  ['devices', 'device number', isColumn, true],
  ['kind', 'memory kind', (kind) => kindTitles.has(kind), true],
  ['uses', 'memory kind or feature', isUse, true],
  ['rule', 'rule', (id) => requirements.has(id)],
  ['cause', 'cause', (id) => data.columns.some(({ causes }) => causes.some((cause) => cause.id === id))],
  ['set', 'list of cases', (name) => caseSet(name) !== undefined],
  ['outcome', 'outcome', (key) => data.looks.some((look) => look.key === key), true],
  ['status', 'status', (status) => statusGroups.has(status) || isOptionOf('status')(status)],
  ['class', 'class', isOptionOf('class')],
  ['program', 'sort of program', isOptionOf('program')],
];

/** @param {string} name The longest start of it that is a scenario or a suite. */
function nearestGroup(name) {
  return [2, 1].map((depth) => name.split('.', depth).join('.')).find(isGroupName);
}

/** @param {State} state */
export const namesNoCase = (state) => Boolean(state.case) && !isCaseOrGroup(state.case);

/**
 * @param {State} state
 * @param {boolean} viewExists
 */
export function showStrays(state, viewExists) {
  const missing = namedThings.flatMap(([key, noun, exists, isList]) =>
    (isList ? itemsOf(state[key]) : [state[key]])
      .filter((value) => value && !exists(value))
      .map((value) => `${noun} "${value}"`),
  );
  if (!viewExists) missing.unshift(`view "${state.view}"`);
  const near = namesNoCase(state) && nearestGroup(state.case);
  const ways = [
    near && element('a', { href: linkWithin({ view: 'matrix', under: near }) }, `Open ${near}`),
    namesNoCase(state) &&
      element(
        'a',
        { href: linkWithin({ view: 'matrix', q: state.case.replaceAll('.', ' ') }) },
        'Search for its words',
      ),
  ];
  byId('strays').hidden = missing.length === 0;
  byId('strays').replaceChildren(
    element('span', {}, `This report has no ${missing.join(', and no ')}. `, joined(ways, ' · ')),
  );
}
