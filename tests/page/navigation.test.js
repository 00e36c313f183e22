// Finding one's way: numbers, filters, search, links, Back, and a phone's screen.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { drawnAfter, goTo, launchBrowser, shownCases, visit } from './browser.js';
import { followCounts } from './counts.js';
import { crash, device, disorder, invalidCall, run, several } from './invented.js';
import { report } from './workspace.js';

const browser = await launchBrowser();
after(() => browser.close());

const longVersion = '2026.22.10.0.01_160000';
// One rule's id is the start of another's, one scenario's name that of another, and a failure goes to another rule.
const results = (later) => [
  ...several(3, 'a.map.sound'),
  ...several(2, 'a.map.warns', { status: 'warn' }),
  { case: 'a.map.blames', ...(later && { ...crash, requirement: 'a.data_later', case_requirement: 'a.data' }) },
  ...several(2, 'a.map_more.dies', {
    requirement: 'a.data_later',
    ...(!later && crash),
    output: 'double free or corruption',
  }),
  ...several(3, 'a.order.early', { ...disorder, kind: 'use_host_ptr' }),
  ...several(4, 'a.order.sound', { requirement: 'a.data_later', kind: 'svm_coarse_buffer' }),
  ...several(2, 'b.bad.call', { ...invalidCall, ...crash, call: 'clSVMFree' }),
  { case: 'b.bad.null', ...invalidCall, loader: true },
  { case: 'b.fine.absent', kind: 'svm_fine', status: later ? 'pass' : 'unsupported' },
  { case: 'b.barrier.late', kind: '', status: later ? 'notrun' : 'timeout' },
  { case: 'chase.list.svm_coarse.exec_info' },
  { case: 'chase.tree.svm_coarse.exec_info' },
  { case: 'managed.cuda_malloc.svm_coarse' },
];
const file = report('ways', [
  run([device(results(false))]),
  run([device(results(true), { driver_version: longVersion, platform: 'Platform' })]),
]);

test('every number opens exactly the cases that it counts', () =>
  visit(browser, file, {}, async (page) => {
    const views = ['summary', 'causes', 'timeline', 'upgrade', 'findings', 'matrix&open=a,b', 'porting', 'coverage'];
    const narrowed = [
      'matrix&diff=1',
      'findings&status=crash',
      'causes&q=early_1',
      'causes&q=linked',
      'summary&uses=svm_coarse',
      'upgrade&uses=svm_coarse',
    ];
    const { followed, wrong } = await followCounts(
      page,
      [...views, ...narrowed].map((view) => `#view=${view}`),
    );
    assert.deepEqual(wrong, []);
    assert.ok(followed > 80, `${followed}`);

    await goTo(page, '#view=summary');
    const unlinked = await page.locator('.verdict, .total').evaluateAll((cells) =>
      cells.flatMap((cell) => {
        const copy = cell.cloneNode(true);
        for (const link of copy.querySelectorAll('a')) link.remove();
        return /\d/.test(copy.textContent) ? [cell.textContent] : [];
      }),
    );
    assert.deepEqual(unlinked, []);
  }));

test('a filter changes no total, and a rule opens only its own cases', () =>
  visit(browser, file, { fragment: '#view=findings&devices=0' }, async (page) => {
    const chip = page.locator('.finding', { hasText: 'a.data_later' }).locator('.chips .badge');
    assert.match(await chip.innerText(), /: 5 of 9$/);
    await drawnAfter(page, () => page.getByLabel('Status').selectOption('crash'));
    assert.match(await chip.innerText(), /: 2 of 9$/);
    await drawnAfter(page, () => chip.getByRole('link', { name: '2', exact: true }).click());
    assert.deepEqual(await shownCases(page), ['a.map_more.dies_0', 'a.map_more.dies_1']);
    assert.match(await page.locator('tr.suite td').innerText(), /2 shown\s+8\/15 in all/);

    await goTo(page, '#view=matrix&rule=a.data&devices=1&under=a');
    assert.deepEqual(await shownCases(page), [
      ...[0, 1, 2].map((i) => `a.map.sound_${i}`),
      'a.map.warns_0',
      'a.map.warns_1',
    ]);
  }));

test('search finds descriptions, statuses, symptoms, messages and output, with the words in any order', () =>
  visit(browser, file, { fragment: '#view=matrix&devices=0' }, async (page) => {
    const dying = ['a.map_more.dies_0', 'a.map_more.dies_1'];
    const firstFound = {
      'linked list': ['chase.list.svm_coarse.exec_info'],
      'info exec lists Linked': ['chase.list.svm_coarse.exec_info'],
    };
    const allFound = {
      crashes: [...dying, 'b.bad.call_0', 'b.bad.call_1'],
      hang: ['b.barrier.late'],
      'corruption double': dying,
      '"corruption double"': [],
      'early_1 ran "wrong order"': ['a.order.early_1'],
    };
    for (const [words, names] of Object.entries({ ...firstFound, ...allFound })) {
      await drawnAfter(page, () => page.getByRole('searchbox').fill(words));
      assert.deepEqual((await shownCases(page)).slice(0, words in firstFound ? 1 : undefined), names, words);
    }
  }));

test('Back undoes a filter or a whole search, and opening cells adds no step', () =>
  visit(browser, file, { fragment: '#view=matrix' }, async (page) => {
    await drawnAfter(page, () => page.getByLabel('Status').selectOption('crash'));
    for (const start of ['d', 'di', 'dies']) await drawnAfter(page, () => page.getByRole('searchbox').fill(start));
    const steps = await page.evaluate(() => history.length);
    for (const place of [0, 1]) {
      await drawnAfter(page, () => page.locator('tr.case a').nth(place).click());
      await drawnAfter(page, () => page.keyboard.press('Escape'));
    }
    assert.equal(await page.evaluate(() => history.length), steps);
    await drawnAfter(page, () => page.goBack());
    assert.deepEqual(
      [await page.getByRole('searchbox').inputValue(), await page.getByLabel('Status').inputValue()],
      ['', 'crash'],
    );
    await drawnAfter(page, () => page.goBack());
    assert.equal(await page.getByLabel('Status').inputValue(), '');
  }));

test('a link to what the report lacks says so', () =>
  visit(browser, file, {}, async (page) => {
    for (const [fragment, what] of Object.entries({
      '#view=nowhere': 'view "nowhere"',
      '#view=matrix&devices=7': 'device number "7"',
      '#view=causes&cause=gone': 'cause "gone"',
      '#view=matrix&status=crsh&rule=a': 'rule "a", and no status "crsh"',
      '#view=summary&uses=svm_corse': 'memory kind or feature "svm_corse"',
      '#view=matrix&case=no.such&device=0': 'case "no.such"',
      '#a.map.gone': 'case "a.map.gone"',
    })) {
      await goTo(page, fragment);
      assert.ok((await page.getByRole('alert').innerText()).startsWith(`This report has no ${what}.`), fragment);
    }
    assert.equal(await page.locator('.matrix').isVisible(), false);
    await drawnAfter(page, () => page.getByRole('link', { name: 'Open a.map' }).click());
    assert.equal((await shownCases(page)).length, 6);
    assert.equal(await page.getByRole('alert').count(), 0);
  }));

test("on a phone the focus stays in sight, and so does a driver's version", () => {
  const devices = [0, 1, 2, 3].map((position) =>
    device(results(false), { position, driver_version: `${longVersion}${position}` }),
  );
  const options = { fragment: '#view=matrix&status=crash', viewport: { width: 360, height: 640 } };
  return visit(browser, report('phone', [run(devices)]), options, async (page) => {
    assert.ok((await page.locator('[name=devices] option').nth(1).innerText()).startsWith(longVersion));
    const cut = (parts) => parts.filter((part) => part.scrollWidth > part.clientWidth).length;
    assert.equal(await page.locator('thead b').evaluateAll(cut), 0);
    await page.locator('tr.case a').first().focus();
    const keys = [
      ['ArrowRight', 3],
      ['ArrowDown', 5],
      ['ArrowLeft', 3],
      ['ArrowUp', 6],
      ['Tab', 5],
      ['Shift+Tab', 5],
    ];
    for (const key of keys.flatMap(([name, times]) => Array(times).fill(name))) {
      await page.keyboard.press(key);
      const inSight = await page.evaluate(() => {
        const [{ left, right, top, bottom }] = document.activeElement.getClientRects();
        const y = (top + bottom) / 2;
        return [left + 3, right - 3].every((x) => document.activeElement.contains(document.elementFromPoint(x, y)));
      });
      assert.ok(inSight, key);
    }
  });
});
