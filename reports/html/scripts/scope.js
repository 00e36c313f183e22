// Which cases speak for the reader's application: the page's form of --uses. harness/results/uses.hpp has the rule.
import { cases, data } from './results.js';
import { itemsOf } from './state.js';

/** @param {string} name */
export const isUse = (name) => data.words.some((word) => word.name === name);

/** @param {string} uses */
const meaningOf = (uses) =>
  new Set(data.words.flatMap(({ name, means }) => (itemsOf(uses).includes(name) ? means : [])));

/** The --uses that all the runs share, if they do. */
export const usesOfRuns =
  new Set(data.columns.map(({ uses }) => uses.join())).size === 1 ? data.columns[0].uses.join() : '';

/**
 * The chosen words, and those that they amount to, such as the parts of a compound kind.
 * @param {string} uses
 */
export function wordsMeant(uses) {
  const meaning = meaningOf(uses);
  return data.words.filter(({ means }) => means.every((part) => meaning.has(part)));
}

/**
 * @param {string} uses
 * @param {number} column
 */
export function wordsNotOffered(uses, column) {
  const { capabilities } = data.columns[column].device;
  return data.words.filter(({ name, claim }) => itemsOf(uses).includes(name) && capabilities[claim] === false);
}

/**
 * Why a run can say nothing good of this choice, whatever its cases show; empty if it can.
 * @param {string} uses
 * @param {number} column
 */
export function whyNoVerdict(uses, column) {
  const kinds = data.words.filter(({ name, kind }) => kind && itemsOf(uses).includes(name));
  if (kinds.length === 0) return 'choose a memory kind too';
  const lacking = wordsNotOffered(uses, column);
  if (kinds.every((kind) => lacking.includes(kind))) return 'the device offers none of these memory kinds';
  const ran = data.columns[column].uses.join();
  const covered = wordsMeant(ran || uses);
  return wordsMeant(uses).every((word) => covered.includes(word)) ? '' : `the run had only --uses ${ran}`;
}

/**
 * @param {string} uses
 * @returns {(each: {needs: Needs}) => boolean}
 */
export function scopeTest(uses) {
  if (!uses) return () => true;
  const meaning = meaningOf(uses);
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
  /** @param {UseWord} word */
  const needsIt = (word) => word.claim === subject;
  return !uses || !kind.endsWith('capability') || !data.words.some(needsIt) || wordsMeant(uses).some(needsIt);
}
