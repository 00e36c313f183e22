// Everything that the reader has chosen lives in the URL's fragment, so that any view can be linked to.
import { Tally, allColumns, caseNamed, cases } from './results.js';

/** The filters that have a control. */
export const barFilters = /** @type {const} */ (['q', 'status', 'class', 'program', 'kind', 'devices', 'diff']);
/** Those that only a link sets, to open exactly what a number counts. */
export const linkFilters = /** @type {const} */ (['under', 'rule', 'outcome', 'cause', 'set', 'among']);
export const stateKeys = /** @type {const} */ ([
  'view',
  'uses',
  ...barFilters,
  ...linkFilters,
  'open',
  'shut',
  'rows',
  'only',
  'case',
  'device',
]);

export const blankState = /** @type {State} */ (Object.fromEntries(stateKeys.map((key) => [key, ''])));

/** @param {string} name */
export const isGroupName = (name) => cases.some((each) => each.name.startsWith(`${name}.`));

/** @returns {State} */
export function currentState() {
  const fragment = location.hash.slice(1);
  const given = new URLSearchParams(fragment);
  const state = { ...blankState };
  for (const key of stateKeys) state[key] = given.get(key) ?? '';
  // A fragment that is only a name leads to that case's worst cell, or to that suite or scenario.
  if (fragment && !fragment.includes('=')) {
    state.case = [...given.keys()].join('');
    const each = caseNamed.get(state.case);
    if (each) state.device = `${new Tally([each], allColumns).worst?.column}`;
    else state.open = state.case;
  }
  state.view ||= state.case ? 'matrix' : (document.body.dataset.firstView ?? '');
  return state;
}

/** @param {Partial<State>} state */
export function linkTo(state) {
  const chosen = Object.entries(state).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen).toString().replaceAll('%2C', ',')}`;
}

let usesInForce = '';

/** @param {string} uses What the links that are made from now on keep. */
export function keepInLinks(uses) {
  usesInForce = uses;
}

/**
 * A link that drops the filters, and keeps what the reader's application uses.
 * @param {Partial<State>} state
 */
export function linkWithin(state) {
  return linkTo({ view: state.view, uses: usesInForce, ...state });
}

/**
 * Changes the state without a step in the browser's history, which unfolding and opening cells would flood.
 * @param {Partial<State>} change
 */
export function amendState(change) {
  location.replace(linkTo({ ...currentState(), ...change }));
}

/**
 * Changes the state in a step that Back undoes.
 * @param {Partial<State>} change
 */
export function advanceState(change) {
  location.assign(linkTo({ ...currentState(), ...change }));
}

/** @param {string} list */
export function itemsOf(list) {
  return list.split(',').filter(Boolean);
}
