// When each cause came and went, over the runs of one device.
import { counted, disclosure, element } from './dom.js';
import { columnVersion, countLink, deviceGrid, emptyNote, lookOf } from './pieces.js';
import { Tally, cases, causeOf, cellOf, data, isFailure } from './results.js';
import { withinScope } from './scope.js';
import { linkWithin } from './state.js';
import { allTracks, histories } from './tracks.js';

/**
 * @typedef {import('./tracks.js').Track} Track
 * @typedef {object} Moment
 * @property {number} column
 * @property {'fails' | 'passes' | 'hidden' | 'unknown'} standing `hidden`: its cases fail, under another cause.
 * @property {Case[]} failing
 * @property {Cause} [cause]
 */

/**
 * @param {Track} track
 * @param {Case[]} members
 * @returns {Moment[]}
 */
function momentsOf(track, members) {
  /** @type {(column: number) => Case[]} */
  const failingIn = (column) =>
    members.filter((each) => {
      const cell = cellOf(each, column);
      return cell && isFailure(cell);
    });
  const columns = histories[track.history];
  // Only the cases that showed it can tell that it is gone, or was not there yet.
  let witnesses = failingIn(track.sightings[0].column);
  return columns.map((column) => {
    const failing = failingIn(column);
    const own = track.sightings.find((seen) => seen.column === column)?.cause;
    const shown = failing.filter((each) => own && causeOf(each, column) === own);
    if (shown.length > 0) {
      witnesses = shown;
      return { column, standing: 'fails', failing: shown, cause: own };
    }
    if (failing.length > 0) return { column, standing: 'hidden', failing };
    const { tested, notRun } = new Tally(witnesses, [column]);
    const absent = witnesses.some((each) => !cellOf(each, column));
    return { column, standing: tested > 0 && notRun === 0 && !absent ? 'passes' : 'unknown', failing };
  });
}

/** @param {number} column */
function runName(column) {
  const { tag, run } = data.columns[column];
  const day = run.date.slice(0, 10);
  return day && !tag.includes(day) ? `${columnVersion(column)} (${day})` : columnVersion(column);
}

/**
 * Such as "Came in 7.1, gone in 7.2."
 * @param {Moment[]} moments
 */
function storyOf(moments) {
  /** @type {string[]} */
  const events = [];
  let before = '';
  for (const [i, { column, standing }] of moments.entries()) {
    if (standing === 'fails' && before !== 'fails') {
      const first = before ? 'came in' : i === 0 ? 'there since' : 'first seen in';
      events.push(`${events.length > 0 ? 'back in' : first} ${runName(column)}`);
    } else if (standing === 'passes' && before === 'fails') {
      events.push(`gone in ${runName(column)}`);
    }
    if (standing === 'fails' || standing === 'passes') before = standing;
  }
  const last = before === 'fails' && moments.at(-1)?.standing;
  if (last === 'unknown') events.push('not tested in the latest run');
  if (last === 'hidden') events.push('in the latest run, its failing cases have another cause');
  const story = events.join('; ');
  return `${story.charAt(0).toUpperCase()}${story.slice(1)}.`;
}

/**
 * @param {Moment} moment
 * @param {string} set
 */
function momentCell({ column, standing, failing, cause }, set) {
  const filters = { ...(cause ? { cause: cause.id } : { set }), devices: `${column}` };
  const look = lookOf(new Tally(failing, [column]).worst?.cell);
  const [tone, text] = {
    fails: [look.tone, `${look.symbol} ${counted(failing.length, 'case')}`],
    hidden: ['warn', `${counted(failing.length, 'case')}, other cause`],
    passes: ['good', '✓ passes'],
    unknown: ['unknown', '? not tested'],
  }[standing];
  const link = countLink(text, failing.length > 0 ? { ...filters, status: 'failing' } : filters);
  link.className = `mark ${tone}${failing.length > 0 ? ' count' : ''}`;
  if (failing.length > 0) link.title = look.word;
  return element('td', {}, link);
}

/**
 * @param {State} state
 * @param {number} history
 */
function historyParts(state, history) {
  const columns = histories[history];
  const stories = allTracks().flatMap((track, place) => {
    if (track.history !== history) return [];
    const members = withinScope(
      state.uses,
      track.cases.map((index) => cases[index]),
    );
    const moments = momentsOf(track, members);
    const latest = track.sightings.findLast(({ column, cause }) =>
      members.some((each) => causeOf(each, column) === cause),
    );
    if (!latest) return [];
    const steady = moments.every(({ standing }) => standing === 'fails');
    return [{ track, place, moments, latest, steady, worst: new Tally(members, columns).worst?.cell.outcome ?? 0 }];
  });
  stories.sort((a, b) => Number(a.steady) - Number(b.steady) || a.worst - b.worst);
  /** @param {boolean} valid */
  const table = (valid) => {
    const rows = stories
      .filter(({ track }) => track.valid === valid)
      .map(({ track, place, moments, latest, steady }) =>
        element(
          'tr.track',
          {},
          element(
            'th',
            { scope: 'row' },
            element(
              'a',
              { href: linkWithin({ view: 'causes', cause: latest.cause.id, devices: `${latest.column}` }) },
              track.title,
            ),
            element('small', {}, steady ? 'In every run.' : storyOf(moments)),
          ),
          moments.map((moment) => momentCell(moment, `track.${place}`)),
        ),
      );
    if (rows.length === 0) return emptyNote(`No ${valid ? 'valid program' : 'invalid call'} fails in any run.`);
    const grid = deviceGrid('ruled.timeline', 'Those that came or went are first', columns, rows);
    for (const [i, head] of [...grid.querySelectorAll('thead th + th')].entries()) {
      const { tag, run } = data.columns[columns[i]];
      const day = run.date.slice(0, 10);
      if (!tag.includes(day)) head.append(element('small', {}, day));
    }
    return grid;
  };
  return [
    element('h3', {}, 'Valid programs'),
    table(true),
    stories.some(({ track }) => !track.valid) && disclosure('details.part', ['Invalid calls'], () => [table(false)]),
  ];
}

/** @param {State} state */
export function timelineView(state) {
  return histories.map((columns, history) => {
    const { device } = data.columns[columns[columns.length - 1]];
    const title = element('h2', {}, `${device.name} (${device.platform})`);
    return disclosure('details.history', [title], () => historyParts(state, history), history < 3);
  });
}
