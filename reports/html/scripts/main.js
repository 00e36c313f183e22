// Shows the view that the URL names. page.cpp joins the modules into one, so an import must stay on one line.
import { applicationView } from './application.js';
import { causesView } from './causes.js';
import { showCell } from './cell.js';
import { coverageView } from './coverage.js';
import { devicesView } from './devices.js';
import { byId, element } from './dom.js';
import { allFilters, showFilters } from './filters.js';
import { findingsView } from './findings.js';
import { keepFocusInSight, onKey } from './keys.js';
import { matrixView } from './matrix.js';
import { showPicker } from './picker.js';
import { portingView } from './porting.js';
import { cases, data, requirements } from './results.js';
import { usesOfRuns } from './scope.js';
import { currentState, keepInLinks, linkTo, linkWithin } from './state.js';
import { namesNoCase, showStrays } from './strays.js';
import { timelineView } from './timeline.js';
import { histories } from './tracks.js';
import { upgradeView } from './upgrade.js';

/**
 * @typedef {object} View One without `draw` is already in the page, as the section `view-NAME`.
 * @property {string} name
 * @property {string} title
 * @property {boolean} [absent]
 * @property {boolean} [unscoped] It shows the same whatever the reader's application uses.
 * @property {(state: State) => Child[]} [draw]
 * @property {(keyof State)[]} [filters]
 */

const views = /** @type {View[]} */ ([
  { name: 'summary', title: 'Summary' },
  { name: 'causes', title: 'Causes', draw: causesView, filters: allFilters, absent: cases.length === 0 },
  { name: 'timeline', title: 'Timeline', draw: timelineView, absent: histories.length === 0 },
  { name: 'upgrade', title: 'Upgrade', draw: upgradeView, absent: data.upgrades.length === 0 },
  { name: 'findings', title: 'Findings', draw: findingsView, filters: allFilters, absent: cases.length === 0 },
  { name: 'matrix', title: 'Matrix', draw: matrixView, filters: allFilters, absent: cases.length === 0 },
  { name: 'costs', title: 'Costs', unscoped: true, absent: !byId('view-costs').hasChildNodes() },
  { name: 'porting', title: 'From CUDA', unscoped: true, draw: portingView, absent: cases.length === 0 },
  {
    name: 'coverage',
    title: 'Coverage',
    draw: coverageView,
    filters: ['q', 'class', 'devices'],
    absent: requirements.size === 0,
  },
  { name: 'devices', title: 'Devices', unscoped: true, draw: devicesView, absent: data.columns.length === 0 },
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
      linkWithin({ view: views[i].name, ...Object.fromEntries(kept.map((name) => [name, state[name]])) }),
    );
    tab.ariaCurrent = views[i] === view ? 'page' : null;
  }
}

function showState() {
  const state = currentState();
  const named = views.find(({ name }) => name === state.view);
  const view = named ?? views[0];
  const draw = view.name === 'summary' && (state.uses || usesOfRuns) ? applicationView : view.draw;
  const before = drawnState;
  drawnState = state;
  keepInLinks(state.uses);
  showTabs(view, state);
  showStrays(state, named !== undefined);
  showPicker(state, !view.unscoped);
  showFilters(state, view.filters ?? []);
  for (const other of views) {
    if (!other.draw) byId(`view-${other.name}`).hidden = other !== view || Boolean(draw);
  }
  byId('view').hidden = !draw || namesNoCase(state);
  byId('view').ariaLabel = view.title;

  /** @param {State} some Only the matrix shows which case is chosen. */
  const drawnPart = (some) => linkTo({ ...some, device: '', case: some.view === 'matrix' ? some.case : '' });
  if (draw && (!before || drawnPart(before) !== drawnPart(state)))
    replaceView(draw(state), before?.view === state.view && before.under === state.under);
  if (before && (before.view !== state.view || before.cause !== state.cause)) scrollTo(0, 0);
  if (state.case !== before?.case) document.querySelector('tr.chosen > th')?.scrollIntoView({ block: 'nearest' });
  showCell(state);
  if (before?.device && !state.device) focusKey(`${before.case} ${before.device}`);
}

byId('views').append(...views.map(({ title }) => element('a', {}, title)));
addEventListener('hashchange', showState);
addEventListener('keydown', onKey);
addEventListener('focusin', keepFocusInSight);
showState();
