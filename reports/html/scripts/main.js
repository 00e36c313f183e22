// Shows the view that the URL names. page.cpp joins the modules into one, so an import must stay on one line.
import { showCell } from './cell.js';
import { coverageView } from './coverage.js';
import { devicesView } from './devices.js';
import { byId, element } from './dom.js';
import { allFilters, showFilters } from './filters.js';
import { findingsView } from './findings.js';
import { onKey } from './keys.js';
import { matrixView } from './matrix.js';
import { portingView } from './porting.js';
import { cases, data, requirements } from './results.js';
import { currentState, linkTo } from './state.js';
import { upgradeView } from './upgrade.js';

/**
 * @typedef {object} View One without `draw` is already in the page, as the section `view-NAME`.
 * @property {string} name
 * @property {string} title
 * @property {boolean} [absent]
 * @property {(state: State) => Child[]} [draw]
 * @property {(keyof State)[]} [filters]
 */

const views = /** @type {View[]} */ ([
  { name: 'summary', title: 'Summary' },
  { name: 'upgrade', title: 'Upgrade', draw: upgradeView, absent: data.upgrades.length === 0 },
  { name: 'findings', title: 'Findings', draw: findingsView, filters: allFilters, absent: cases.length === 0 },
  { name: 'matrix', title: 'Matrix', draw: matrixView, filters: allFilters, absent: cases.length === 0 },
  { name: 'costs', title: 'Costs', absent: !byId('view-costs').hasChildNodes() },
  { name: 'porting', title: 'From CUDA', draw: portingView, absent: cases.length === 0 },
  {
    name: 'coverage',
    title: 'Coverage',
    draw: coverageView,
    filters: ['q', 'class', 'devices'],
    absent: requirements.size === 0,
  },
  { name: 'devices', title: 'Devices', draw: devicesView, absent: data.columns.length === 0 },
]).filter((view) => !view.absent);

/** @type {State | undefined} */
let drawnState;

/**
 * Redraws a view without taking the reader's place in it away.
 * @param {Child[]} content
 * @param {boolean} sameView
 */
function replaceView(content, sameView) {
  const holder = byId('view');
  const { scrollTop = 0, scrollLeft = 0 } = (sameView && holder.querySelector('.scroller')) || {};
  const key = document.activeElement?.getAttribute('data-key');
  holder.replaceChildren(element('div', {}, content));
  holder.querySelector('.scroller')?.scrollTo(scrollLeft, scrollTop);
  if (key) focusKey(key);
}

/** @param {string} key */
function focusKey(key) {
  /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
}

/**
 * @param {View} view
 * @param {State} state
 */
function showTabs(view, state) {
  for (const [i, tab] of [...byId('views').children].entries()) {
    const kept = (views[i].filters ?? []).filter((name) => view.filters?.includes(name));
    tab.setAttribute(
      'href',
      linkTo({ view: views[i].name, ...Object.fromEntries(kept.map((name) => [name, state[name]])) }),
    );
    tab.ariaCurrent = views[i] === view ? 'page' : null;
  }
}

function showState() {
  const state = currentState();
  const view = views.find(({ name }) => name === state.view) ?? views[0];
  const before = drawnState;
  drawnState = state;
  showTabs(view, state);
  showFilters(state, view.filters ?? []);
  for (const { name, draw } of views) {
    if (!draw) byId(`view-${name}`).hidden = name !== view.name;
  }
  byId('view').hidden = !view.draw;
  byId('view').ariaLabel = view.title;

  /** @param {State} some Only the matrix shows which case is chosen. */
  const drawnPart = (some) => linkTo({ ...some, device: '', case: some.view === 'matrix' ? some.case : '' });
  if (view.draw && (!before || drawnPart(before) !== drawnPart(state)))
    replaceView(view.draw(state), before?.view === state.view);
  if (before && before.view !== state.view) scrollTo(0, 0);
  if (state.case !== before?.case) document.querySelector('tr.chosen > th')?.scrollIntoView({ block: 'nearest' });
  showCell(state);
  if (before?.device && !state.device) focusKey(`${before.case} ${before.device}`);
}

byId('views').append(...views.map(({ title }) => element('a', {}, title)));
addEventListener('hashchange', showState);
addEventListener('keydown', onKey);
showState();
