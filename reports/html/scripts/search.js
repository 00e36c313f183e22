// Finds words, in any order, in all that the page says of a case and of its result.
import { causeOf, data, descriptions, groupName, isFailure, kindTitles, requirements, textOf } from './results.js';

/** @param {string} text So that "exec-info", "exec_info" and "exec info" read the same. */
const searchable = (text) => text.toLowerCase().replace(/[\s_-]+/g, ' ');

/**
 * A test of searchable text. `*` stands for any text, as it does in --filter, and a plural finds its singular.
 * @param {string} term
 * @returns {(text: string) => boolean}
 */
function testFor(term) {
  const pieces = searchable(term.replace(/^([a-z]{2,}(?:sh|ch|ss))es$|^([a-z]{2,}[a-rtv-z])s$/i, '$1$2')).split('*');
  return (text) => {
    let from = 0;
    return pieces.every((piece) => {
      const found = text.indexOf(piece, from);
      from = found + piece.length;
      return found >= 0;
    });
  };
}

export class Search {
  /** @type {Map<string | Cell | Case, bigint>} */
  known = new Map();

  /** @param {string} query Words, and phrases in double quotes. */
  constructor(query) {
    const terms = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
    this.tests = terms.map(testFor);
    this.pairs = terms.slice(1).map((term, i) => testFor(`${terms[i]} ${term}`));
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
    if (ofCase === this.all) return true;
    const ofCell = this.remembered(cell, () =>
      this.termsIn(
        cell.status,
        isFailure(cell) ? 'failure failed failing' : '',
        data.looks[cell.outcome].word,
        cell.call,
        textOf(cell.message),
        textOf(cell.output),
        cell.requirement,
        requirements.get(cell.requirement ?? '')?.text,
      ),
    );
    const cause = causeOf(each, column);
    return (ofCase | ofCell | (cause ? this.termsIn(cause.title, cause.workaround) : 0n)) === this.all;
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
