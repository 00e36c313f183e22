// The choice of what the reader's application uses, and what that choice leaves out.
import { byId, counted, element, joined } from './dom.js';
import { countLink } from './pieces.js';
import { cases, data } from './results.js';
import { casesInScope, otherPrograms, wordsMeant } from './scope.js';
import { advanceState, itemsOf, linkTo } from './state.js';

const wordForm = /** @type {HTMLFormElement} */ (byId('words'));

/** @param {State} state */
function scopeNote(state) {
  const meant = wordsMeant(state.uses);
  const others = otherPrograms(state.uses);
  const needed = new Set(others.flatMap((each) => each.needs.uses));
  const lacking = data.words.filter((word) => needed.has(word.name) && !meant.includes(word));
  const invalid = cases.filter((each) => !each.needs.valid).length;
  const leftOut = [
    invalid > 0 && countLink(`${counted(invalid, 'case')} of invalid calls`, { set: 'invalid', uses: '' }),
    others.length > 0 && countLink(counted(others.length, 'valid program'), { set: `beyond.${state.uses}`, uses: '' }),
  ];
  return [
    countLink(counted(casesInScope(state.uses).length, 'case'), {}),
    ' for ',
    element('code', {}, `--uses ${state.uses}`),
    '. Left out: ',
    ...(leftOut.some(Boolean) ? joined(leftOut, ', and ') : ['nothing']),
    lacking.length > 0 &&
      element('span', {}, ' using ', element('small', {}, lacking.map(({ name }) => name).join(', '))),
    '. ',
    element('a', { href: linkTo({ ...state, uses: '', case: '' }) }, 'Show everything'),
  ];
}

/**
 * @param {State} state
 * @param {boolean} obeyed Whether the view goes by the choice.
 */
export function showPicker(state, obeyed) {
  byId('picker').hidden = !obeyed || cases.length === 0;
  for (const box of wordForm.querySelectorAll('input')) box.checked = itemsOf(state.uses).includes(box.value);
  byId('scope').hidden = !state.uses;
  byId('scope').replaceChildren(element('span', {}, state.uses ? scopeNote(state) : []));
  // The verdict on everything is not the application's.
  document.getElementById('headline')?.toggleAttribute('hidden', obeyed && Boolean(state.uses));
}

for (const [title, ofKinds] of /** @type {const} */ ([
  ['Memory', true],
  ['Features', false],
])) {
  const boxes = data.words
    .filter((word) => word.kind === ofKinds)
    .map((word) =>
      element(
        'label',
        { title: word.name },
        element('input', { type: 'checkbox', name: 'uses', value: word.name }),
        ' ',
        word.title,
      ),
    );
  wordForm.append(element('fieldset', {}, element('legend', {}, title), boxes));
}
wordForm.addEventListener('input', () =>
  advanceState({ uses: new FormData(wordForm).getAll('uses').join(), case: '' }),
);
