// Everything that the reader has chosen lives in the URL's fragment, so that any view can be linked to.
import { Tally, allColumns, caseNamed, cases } from './results.js';

/** @type {State} */
const blankState = {
  view: '',
  q: '',
  status: '',
  class: '',
  kind: '',
  devices: '',
  diff: '',
  open: '',
  shut: '',
  rows: '',
  only: '',
  case: '',
  device: '',
};

/**
 * A fragment that is only a name leads to that case's worst cell, or to that suite or scenario.
 * @param {string} name
 * @returns {State}
 */
function stateOfAnchor(name) {
  const each = caseNamed.get(name);
  if (each)
    return { ...blankState, view: 'matrix', case: name, device: `${new Tally([each], allColumns).worst?.column}` };
  const isGroup = cases.some((other) => other.name.startsWith(`${name}.`));
  return { ...blankState, view: 'matrix', ...(isGroup ? { case: name, open: name } : { q: name }) };
}

/** @returns {State} */
export function currentState() {
  const fragment = location.hash.slice(1);
  const given = new URLSearchParams(fragment);
  if (fragment && !fragment.includes('=')) return stateOfAnchor([...given.keys()].join(''));
  const state = { ...blankState };
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(state))) state[key] = given.get(key) ?? '';
  state.view ||= state.case ? 'matrix' : (document.body.dataset.firstView ?? '');
  return state;
}

/** @param {Partial<State>} state */
export function linkTo(state) {
  const chosen = Object.entries(state).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen).toString().replaceAll('%2C', ',')}`;
}

/**
 * Changes the state without a step in the browser's history, which typing and unfolding would flood.
 * @param {Partial<State>} change
 */
export function amendState(change) {
  location.replace(linkTo({ ...currentState(), ...change }));
}

/** @param {string} list */
export function itemsOf(list) {
  return list.split(',').filter(Boolean);
}
