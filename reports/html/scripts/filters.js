// The bar of filters, kept in step with the URL.
import { byId, element } from './dom.js';
import { columnVersion, sharesDriver } from './pieces.js';
import { allColumns, data } from './results.js';
import { caseSet } from './sets.js';
import { advanceState, amendState, barFilters, itemsOf, linkFilters, linkTo, linkWithin } from './state.js';

/** @type {(keyof State)[]} */
export const allFilters = [...barFilters, ...linkFilters];

// One device has nothing to differ from but a baseline.
const idleFilters = allColumns.length > 1 ? [] : data.upgrades.length > 0 ? ['devices'] : ['devices', 'diff'];
const filterForm = /** @type {HTMLFormElement} */ (byId('filters'));
// Whether the latest step of the history is a search that is still being typed.
let typing = false;

/** @param {string} name */
const controlNamed = (name) =>
  /** @type {HTMLInputElement | HTMLSelectElement} */ (filterForm.elements.namedItem(name));

/**
 * @param {HTMLSelectElement} select
 * @param {string} value A link may choose several at once, which needs an entry of its own.
 */
function choose(select, value) {
  select.querySelector('.added')?.remove();
  const labels = new Map([...select.options].map((option) => [option.value, option.text]));
  if (!labels.has(value)) {
    const text = itemsOf(value).map((item) => labels.get(item) ?? item);
    select.append(element('option.added', { value }, text.join('; ')));
  }
  select.value = value;
}

/** @type {Record<(typeof linkFilters)[number], (value: string) => string>} */
const linkFilterTexts = {
  under: (name) => `In ${name}`,
  rule: (id) => `Rule ${id}`,
  outcome: (keys) =>
    itemsOf(keys)
      .map((key) => data.looks.find((look) => look.key === key)?.word ?? key)
      .join(', '),
  cause: (id) => `Cause ${id}`,
  set: (name) => caseSet(name)?.title ?? name,
  among: () => 'Compared with other devices',
};

/**
 * @param {State} state
 * @param {(keyof State)[]} used The filters that the view obeys.
 */
export function showFilters(state, used) {
  filterForm.hidden = used.length === 0;
  for (const name of barFilters) {
    const control = controlNamed(name);
    if (control instanceof HTMLSelectElement) {
      choose(control, state[name]);
    } else if (control.type === 'checkbox') {
      control.checked = Boolean(state[name]);
      control.value = state[name] || '1';
    } else if (control.value !== state[name]) {
      control.value = state[name];
      typing = false;
    }
    const whole = control.closest('label') ?? control;
    whole.hidden = !used.includes(name) || (idleFilters.includes(name) && !state[name]);
    whole.classList.toggle('set', Boolean(state[name]));
  }
  const chips = linkFilters
    .filter((name) => state[name] && used.includes(name))
    .map((name) =>
      element(
        'a.badge.none',
        { href: linkTo({ ...state, [name]: '', case: '' }), title: 'Remove this filter' },
        `${linkFilterTexts[name](state[name])} ×`,
      ),
    );
  byId('narrowed').replaceChildren(...chips);
  byId('narrowed').hidden = chips.length === 0;
  byId('clear').hidden = !used.some((name) => state[name]);
  byId('clear').setAttribute('href', linkWithin({ view: state.view }));
}

for (const [key, title] of data.kinds) controlNamed('kind').append(new Option(title, key));
for (const column of allColumns) {
  // A narrow control cuts the end off, so the version comes first.
  const { platform, name } = data.columns[column].device;
  const text = [columnVersion(column), sharesDriver(column) && name, platform].filter(Boolean).join(' · ');
  controlNamed('devices').append(new Option(text, `${column}`));
}

filterForm.addEventListener('submit', (event) => event.preventDefault());
filterForm.addEventListener('focusout', () => (typing = false));
filterForm.addEventListener('change', () => (typing = false));
filterForm.addEventListener('input', ({ target }) => {
  const values = new FormData(filterForm);
  const chosen = Object.fromEntries(barFilters.map((name) => [name, `${values.get(name) ?? ''}`]));
  const searches = target === controlNamed('q');
  // Back undoes a whole search, and not each letter of it.
  (searches && typing ? amendState : advanceState)({ ...chosen, shut: '', rows: '', case: '' });
  typing = searches;
});
