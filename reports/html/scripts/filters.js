// The bar of filters, kept in step with the URL.
import { byId } from './dom.js';
import { columnLabel } from './pieces.js';
import { allColumns, data } from './results.js';
import { amendState, itemsOf, linkTo } from './state.js';

/** @type {(keyof State)[]} */
export const allFilters = ['q', 'status', 'class', 'kind', 'devices', 'diff'];

const filterForm = /** @type {HTMLFormElement} */ (byId('filters'));

/** @param {string} name */
const controlNamed = (name) =>
  /** @type {HTMLInputElement | HTMLSelectElement} */ (filterForm.elements.namedItem(name));

/**
 * @param {HTMLSelectElement} select
 * @param {string} value A link may choose several at once, which needs an entry of its own.
 */
function choose(select, value) {
  const labels = new Map([...select.options].map((option) => [option.value, option.text]));
  if (!labels.has(value))
    select.add(
      new Option(
        itemsOf(value)
          .map((item) => labels.get(item) ?? item)
          .join(', '),
        value,
      ),
    );
  select.value = value;
}

/**
 * @param {State} state
 * @param {(keyof State)[]} used The filters that the view obeys.
 */
export function showFilters(state, used) {
  filterForm.hidden = used.length === 0;
  for (const name of allFilters) {
    const control = controlNamed(name);
    if (control instanceof HTMLSelectElement) choose(control, state[name]);
    else if (control.type === 'checkbox') control.checked = Boolean(state[name]);
    else if (control.value !== state[name]) control.value = state[name];
    const whole = control.closest('label') ?? control;
    whole.hidden = !used.includes(name);
    whole.classList.toggle('set', Boolean(state[name]));
  }
  byId('clear').hidden = !used.some((name) => state[name]);
  byId('clear').setAttribute('href', linkTo({ view: state.view }));
}

for (const [key, title] of data.kinds) controlNamed('kind').append(new Option(title, key));
for (const column of allColumns) controlNamed('devices').append(new Option(columnLabel(column), `${column}`));

filterForm.addEventListener('submit', (event) => event.preventDefault());
filterForm.addEventListener('input', () => {
  const values = new FormData(filterForm);
  const chosen = Object.fromEntries(allFilters.map((name) => [name, `${values.get(name) ?? ''}`]));
  amendState({ ...chosen, shut: '', rows: '', case: '' });
});
