// Which cases speak for the reader's application: the page's form of --uses. harness/results/uses.hpp has the rule.
import { cases, data } from './results.js';
import { itemsOf } from './state.js';

/** @param {string} name */
export const isUse = (name) => data.words.some((word) => word.name === name);

/**
 * The chosen words, and the parts of the compound kinds among them.
 * @param {string} uses
 */
export function wordsMeant(uses) {
  const chosen = data.words.filter(({ name }) => itemsOf(uses).includes(name));
  return data.words.filter((word) => chosen.includes(word) || chosen.some(({ means }) => means.includes(word.name)));
}

/**
 * @param {string} uses
 * @returns {(each: Case) => boolean}
 */
export function scopeTest(uses) {
  if (!uses) return () => true;
  const meaning = new Set(data.words.flatMap(({ name, means }) => (itemsOf(uses).includes(name) ? means : [])));
  const met = new Set(data.needs.filter((needs) => needs.valid && needs.uses.every((word) => meaning.has(word))));
  return (each) => met.has(each.needs);
}

/** @type {Map<string, Set<Case>>} */
const knownScopes = new Map();

/** @param {string} uses */
function scopeOf(uses) {
  const scope = knownScopes.get(uses) ?? new Set(cases.filter(scopeTest(uses)));
  knownScopes.set(uses, scope);
  return scope;
}

/** @param {string} uses */
export const casesInScope = (uses) => [...scopeOf(uses)];

/**
 * @param {string} uses
 * @param {Case[]} some
 */
export const withinScope = (uses, some) => some.filter((each) => scopeOf(uses).has(each));

/**
 * The valid programs that a choice leaves out.
 * @param {string} uses
 */
export const otherPrograms = (uses) => cases.filter((each) => each.needs.valid && !scopeOf(uses).has(each));

/**
 * @param {string} uses
 * @param {Change} change One that is about no case.
 */
export function changeInScope(uses, { kind, subject }) {
  if (!uses || !kind.endsWith('capability') || subject.startsWith('OpenCL ')) return true;
  return wordsMeant(uses).some(({ claim }) => claim === subject);
}
