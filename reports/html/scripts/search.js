// Finds words, in any order, in all that the page says of a case and of its result.
import { causeOf, data, descriptions, groupName, isFailure, kindTitles } from './results.js';
import { outcomeKey, requirements, textOf } from './results.js';

/** @param {string} text So that "exec-info", "exec_info" and "exec info" read the same. */
const searchable = (text) => text.replace(/[\s_-]+/g, ' ');
/** @param {string} term */
const singular = (term) => term.toLowerCase().replace(/^([a-z]{2,}(?:sh|ch|ss))es$|^([a-z]{2,}[a-rtv-z])s$/, '$1$2');

// These ask how a case ended, and not for a sentence that speaks of such an end.
const endings = ['crash', 'hang', 'timeout', 'flaky'];

/**
 * A test of searchable text. The term must start a word, or a part of one such as clSVMFree: "hang" is not in "change".
 * `*` stands for any text, as it does in --filter.
 * @param {string} term
 * @returns {(text: string) => boolean}
 */
function testFor(term) {
  const [first, ...rest] = searchable(singular(term)).split('*');
  return (text) => {
    const lower = text.toLowerCase();
    let at = lower.indexOf(first);
    while (at > 0 && /^[a-zA-Z][a-z]$/.test(text.slice(at - 1, at + 1))) at = lower.indexOf(first, at + 1);
    let from = at + first.length;
    return (
      at >= 0 &&
      rest.every((piece) => {
        const found = lower.indexOf(piece, from);
        from = found + piece.length;
        return found >= 0;
      })
    );
  };
}

export class Search {
  /** @type {Map<string | Cell | Case, bigint>} */
  known = new Map();

  /** @param {string} query Words, and phrases in double quotes. */
  constructor(query) {
    const terms = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
    this.tests = terms.map(testFor);
    this.pairs = terms.slice(1).map((term, i) => testFor(`${terms[i]} ${singular(term)}`));
    this.ofEndings = terms.reduce(
      (bits, term, i) => bits | (BigInt(endings.includes(singular(term))) << BigInt(i)),
      0n,
    );
    this.all = (1n << BigInt(terms.length)) - 1n;
  }

  /**
   * @param {string | Cell | Case} key
   * @param {() => bigint} find
   */
  remembered(key, find) {
    let found = this.known.get(key);
    if (found === undefined) this.known.set(key, (found = find()));
    return found;
  }

  /**
   * A bit for each term that is in any of the texts.
   * @param {...(string | undefined)} texts
   */
  termsIn(...texts) {
    let found = 0n;
    for (const text of texts) {
      if (!text) continue;
      found |= this.remembered(text, () => {
        const plain = searchable(text);
        return this.tests.reduce((bits, test, i) => (test(plain) ? bits | (1n << BigInt(i)) : bits), 0n);
      });
    }
    return found;
  }

  /**
   * @param {Case} each
   * @param {number} column
   * @param {Cell} cell
   */
  finds(each, column, cell) {
    const ofCase = this.remembered(each, () =>
      this.termsIn(
        each.name,
        descriptions.get(groupName(each, 1)),
        descriptions.get(groupName(each, 2)),
        kindTitles.get(each.kind),
        each.requirement,
        requirements.get(each.requirement)?.text,
      ),
    );
    const ofCell = this.remembered(cell, () =>
      this.termsIn(
        cell.status,
        isFailure(cell) ? 'failure failed failing' : '',
        cell.status === 'timeout' ? 'hang hung deadlock freeze stuck' : '',
        textOf(cell.message).includes('SIGSEGV') ? 'segfault segmentation fault' : '',
        outcomeKey(cell) === 'crash_on_misuse' ? 'invalid call' : data.looks[cell.outcome].word,
        cell.call,
        textOf(cell.message),
        textOf(cell.output),
        cell.requirement,
        requirements.get(cell.requirement ?? '')?.text,
      ),
    );
    const cause = causeOf(each, column);
    const said = cause ? ofCase | this.termsIn(cause.title, cause.workaround) : ofCase;
    return ((said & ~this.ofEndings) | ofCell) === this.all;
  }

  /**
   * How well a scenario's own name and description fit. Words that stand together as they were typed count most.
   * @param {string} scenario
   */
  fit(scenario) {
    const name = searchable(scenario.replace('.', ' '));
    const own = `${name} ${searchable(descriptions.get(scenario) ?? '')}`;
    /** @type {(tests: ((text: string) => boolean)[], text: string) => number} */
    const hits = (tests, text) => tests.filter((test) => test(text)).length;
    return 3 * hits(this.pairs, own) + hits(this.tests, own) + hits(this.tests, name);
  }
}
