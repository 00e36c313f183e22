// Follows each cause through the runs of one device. Its id may change from run to run, so its cases identify it.
import { Tally, allColumns, cases, data, grouped } from './results.js';

/**
 * @typedef {object} Track
 * @property {string} title As the latest run has it.
 * @property {boolean} valid
 * @property {CaseId[]} cases All that it has ever failed.
 * @property {number} history A place in `histories`.
 * @property {{column: number, cause: Cause}[]} sightings Oldest first.
 */

/** @param {number[]} family */
function historiesOf(family) {
  /** @type {(column: number) => string} */
  const nameOf = (column) => data.columns[column].device.name;
  // A CPU driver may rename its device in a new version, but two names under one version are two machines.
  const versions = [...grouped(family, (column) => data.columns[column].version).values()];
  const machines = versions.some((columns) => new Set(columns.map(nameOf)).size > 1);
  return machines ? [...grouped(family, nameOf).values()] : [family];
}

/** For each device that was run more than once, its columns in their order. */
export const histories = [
  ...grouped(
    allColumns.filter((column) => data.columns[column].cells.some((place) => place >= 0)),
    (column) => `${data.columns[column].family}`,
  ).values(),
]
  .flatMap(historiesOf)
  .filter((columns) => columns.length > 1);

/**
 * The earlier tracks that a cause may continue. A new fault that also fails a few cases of an old one is not that one.
 * @param {Cause} cause
 * @param {Map<CaseId, Track>} trackOfCase
 */
function candidatesFor(cause, trackOfCase) {
  /** @type {Map<Track, number>} */
  const overlaps = new Map();
  for (const index of cause.cases) {
    const track = trackOfCase.get(index);
    if (track?.valid === cause.valid) overlaps.set(track, (overlaps.get(track) ?? 0) + 1);
  }
  const members = cause.cases.map((index) => cases[index]);
  return [...overlaps].flatMap(([track, shared]) => {
    const { column } = track.sightings[track.sightings.length - 1];
    const alike = track.title === cause.title;
    return alike || 2 * shared >= new Tally(members, [column]).tested ? [{ cause, track, shared, alike }] : [];
  });
}

/**
 * @param {number[]} columns
 * @param {number} history
 */
function tracksOf(columns, history) {
  /** @type {Track[]} */
  const tracks = [];
  /** @type {Map<CaseId, Track>} */
  const trackOfCase = new Map();
  for (const column of columns) {
    const { causes } = data.columns[column];
    /** @type {Map<Cause, Track>} */
    const continued = new Map();
    const taken = new Set();
    const candidates = causes.flatMap((cause) => candidatesFor(cause, trackOfCase));
    for (const { cause, track } of candidates.sort(
      (a, b) => Number(b.alike) - Number(a.alike) || b.shared - a.shared,
    )) {
      if (continued.has(cause) || taken.has(track)) continue;
      continued.set(cause, track);
      taken.add(track);
    }
    for (const cause of causes) {
      const track = continued.get(cause) ?? { title: '', valid: cause.valid, cases: [], history, sightings: [] };
      if (!continued.has(cause)) tracks.push(track);
      track.title = cause.title;
      track.sightings.push({ column, cause });
      track.cases = [...new Set([...track.cases, ...cause.cases])];
      for (const index of cause.cases) trackOfCase.set(index, track);
    }
  }
  return tracks;
}

/** @type {Track[] | undefined} */
let knownTracks;

export function allTracks() {
  return (knownTracks ??= histories.flatMap(tracksOf));
}
