// Lists of cases that no filter describes, under the names that links give them.
import { upgradeEntries } from './changes.js';
import { cases, data } from './results.js';
import { otherPrograms } from './scope.js';
import { allTracks } from './tracks.js';

const besideSvm = new Set(data.beside_svm);

/**
 * @param {string} name Such as "track.3".
 * @returns {{title: string, cases: CaseId[]} | undefined}
 */
export function caseSet(name) {
  const [sort, ...places] = name.split('.');
  const [a, b, c] = places.map(Number);
  /** @type {(title: string, some: Case[]) => {title: string, cases: CaseId[]}} */
  const listed = (title, some) => ({ title, cases: some.map(({ index }) => index) });
  if (sort === 'svm')
    return listed(
      'What can touch SVM',
      cases.filter(({ index }) => !besideSvm.has(index)),
    );
  if (sort === 'invalid')
    return listed(
      'Invalid calls',
      cases.filter(({ needs }) => !needs.valid),
    );
  if (sort === 'beyond') return listed(`Left out by ${places[0]}`, otherPrograms(places[0] ?? ''));
  if (sort === 'track') return allTracks()[a];
  if (sort === 'change') return data.upgrades[a] && upgradeEntries(a)[b];
  const caution = sort === 'caution' ? data.columns[a]?.porting[b]?.cautions[c] : undefined;
  return caution && { title: caution[0], cases: caution[1] };
}
