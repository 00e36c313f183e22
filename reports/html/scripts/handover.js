// The buttons that hand the reader a command, a C file or a bug report.
import { element } from './dom.js';
import { bugReport, reproCommand, reproducerOf } from './report.js';
import { cases, textOf } from './results.js';

/**
 * @param {string} label
 * @param {() => Promise<string> | string} act Gives the label to show once it is done.
 */
function actionButton(label, act) {
  const button = element('button', { type: 'button', 'aria-live': 'polite' }, label);
  button.addEventListener('click', async () => {
    button.textContent = await act();
    setTimeout(() => (button.textContent = label), 3000);
  });
  return button;
}

/**
 * Pages served over plain http have no clipboard.
 * @param {string} text
 */
async function copied(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} name
 * @param {string} text
 */
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return 'Saved';
}

/** @param {string} command */
export function commandBlock(command) {
  const text = element('pre', {}, command);
  const button = actionButton('Copy', async () => {
    if (await copied(command)) return 'Copied';
    getSelection()?.selectAllChildren(text);
    return 'Selected';
  });
  return element('div.command', {}, text, button);
}

/**
 * @param {Cause} cause
 * @param {number} column
 */
export function causeActions(cause, column) {
  const name = cause.id.replace(/[^\w-]+/g, '-').slice(0, 120);
  const saveReport = () => saveFile(`${name}.md`, bugReport(cause, column));
  return element(
    'div.actions',
    {},
    textOf(cause.reproducer) &&
      actionButton('Download C file', () => saveFile(`${name}.c`, reproducerOf(cause, column))),
    actionButton('Copy bug report', async () => ((await copied(bugReport(cause, column))) ? 'Copied' : saveReport())),
    actionButton('Download bug report', saveReport),
  );
}

/**
 * For a cause without a C file: why, or how to make one.
 * @param {Cause} cause
 * @param {number} column
 */
export function missingReproducer(cause, column) {
  if (textOf(cause.reproducer)) return false;
  if (cause.no_reproducer) return element('p.aside', {}, `No C file: ${cause.no_reproducer}`);
  const command = reproCommand(cases[cause.cases[0]], column);
  if (!command) return element('p.aside', {}, 'These results hold no C file.');
  return element(
    'div',
    {},
    element('p.aside', {}, 'These results hold no C file. This writes one:'),
    commandBlock(command),
  );
}
