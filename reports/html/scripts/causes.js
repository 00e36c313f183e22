// The failures by cause: valid programs before invalid calls, and the worst first.
import { counted, disclosure, element, joined } from './dom.js';
import { causeActions, missingReproducer } from './handover.js';
import { badge, columnTitle, countLink, emptyNote, lookOf, sourceLine } from './pieces.js';
import { otherMatches } from './matrix.js';
import { Tally, cases, cellOf, data, kindTitles, requirements, ruleOf, textOf } from './results.js';
import { withinScope } from './scope.js';
import { Sieve, caseFilters } from './selection.js';
import { linkTo, linkWithin } from './state.js';

// More cards than this take too long to lay out; the later devices start folded.
const cardsAtOnce = 100;

/**
 * A device's causes that have a case among those that the filters leave.
 * @param {Sieve} sieve
 * @param {number} column
 */
export function shownCauses(sieve, column) {
  return data.columns[column].causes.filter((cause) => cause.cases.some((index) => sieve.shows(cases[index], column)));
}

/**
 * @param {State} state
 * @param {Sieve} sieve
 * @param {Cause} cause
 * @param {number} column
 */
function causeCard(state, sieve, cause, column) {
  const devices = `${column}`;
  const members = withinScope(
    state.uses,
    cause.cases.map((index) => cases[index]),
  );
  const matching = members.filter((each) => sieve.shows(each, column));
  const [example] = matching;
  const cell = cellOf(example, column);
  const look = lookOf(new Tally(members, [column]).worst?.cell);
  const id = ruleOf(example, cell);
  const kinds = [...new Set(members.map((each) => each.kind))].filter((kind) => kind !== '-');
  const among = state.diff && (state.among || sieve.columns.join());
  const facts = [
    countLink(counted(members.length, 'case'), { cause: cause.id, devices }),
    matching.length < members.length &&
      countLink(`${matching.length} shown by the filters`, { ...caseFilters(state), cause: cause.id, devices, among }),
    kinds.map((kind) => kindTitles.get(kind) ?? kind).join(', '),
  ];
  /** @param {Case} each */
  const caseLink = (each) =>
    element(
      'a',
      { href: linkTo({ ...state, case: each.name, device: devices }), 'data-key': `${each.name} ${column}` },
      element('code', {}, each.name),
    );
  const message = textOf(cell?.message);
  return element(
    `article.cause.${look.tone}`,
    {},
    element(
      'h3',
      {},
      badge(look),
      ' ',
      element('a', { href: linkWithin({ view: 'causes', cause: cause.id, devices }) }, cause.title),
    ),
    cause.workaround && element('p.workaround', {}, cause.workaround),
    element('p.source', {}, joined(facts, ' · ')),
    disclosure(
      'details.evidence',
      ['The rule, the evidence and the cases'],
      () => [
        element('p', {}, requirements.get(id)?.text),
        sourceLine(id),
        message && element('pre', {}, message),
        element(
          'ul',
          {},
          matching.map((each) =>
            element('li', {}, caseLink(each), element('small', {}, ` ${lookOf(cellOf(each, column)).word}`)),
          ),
        ),
      ],
      state.cause === cause.id,
    ),
    causeActions(cause, column),
    missingReproducer(cause, column),
  );
}

/**
 * Says so where a device's silence is no good news.
 * @param {Sieve} sieve
 * @param {number} column
 */
function noCauseText(sieve, column) {
  if (sieve.narrows) return 'No cause matches.';
  const valid = sieve.whole.filter((each) => !cellOf(each, column)?.invalid);
  const { tested, failed, notRun } = new Tally(valid, [column]);
  if (failed > 0) return 'These results name no causes. See the findings.';
  if (tested === 0) return 'No valid program was tested.';
  return notRun > 0 ? 'No valid program failed, but some did not run.' : 'No valid program that was tested fails.';
}

/** @param {State} state */
export function causesView(state) {
  const sieve = new Sieve(state);
  const devices = sieve.columns.map((column) => ({ column, causes: shownCauses(sieve, column) }));
  let room = cardsAtOnce;
  /** @param {boolean} valid */
  const blocks = (valid) =>
    devices.flatMap(({ column, causes }) => {
      const own = causes.filter((cause) => cause.valid === valid);
      if (own.length === 0 && (!valid || sieve.narrows)) return [];
      const title = [columnTitle(column), element('small', {}, ` ${counted(own.length, 'cause')}`)];
      const open = room > 0 && (valid || devices.length === 1 || sieve.narrows);
      if (open) room -= own.length;
      const cards = () =>
        own.length > 0
          ? own.map((cause) => causeCard(state, sieve, cause, column))
          : [emptyNote(noCauseText(sieve, column))];
      return [disclosure('details.part', title, cards, open)];
    });
  const [valid, invalid] = [blocks(true), blocks(false)];
  if (valid.length + invalid.length === 0) return [emptyNote('No cause matches.'), otherMatches(state, sieve)];
  return [
    state.q && otherMatches(state, sieve),
    valid.length > 0 && element('h2', {}, 'Bugs that a valid program can meet'),
    ...valid,
    invalid.length > 0 && element('h2', {}, 'Invalid calls that are mishandled'),
    invalid.length > 0 && element('p.lead', {}, 'A program that makes only valid calls never meets these.'),
    ...invalid,
  ];
}
