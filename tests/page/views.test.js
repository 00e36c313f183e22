// Clicks through every view, on what real drivers and a faulty one did.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { drawnAfter, launchBrowser, shownCases, tab, visit } from './browser.js';
import { comparison, report, reportIn, runCases } from './workspace.js';

const filters = ['map.invalidate_keeps_neighbours.*.offset_4097', 'map.untouched_bytes_survive.*'];
const broken = 'map.invalidate_keeps_neighbours.svm_coarse.offset_4097';

const sound = runCases('sound', filters);
const faulty = runCases('faulty', filters, { bug: 'svm_unmap_after_invalidate_not_published', baseline: 'sound' });
const moreDrivers = (process.env.SVMCHECK_TEST_MORE_ICDS ?? '').split(':').filter(Boolean);
const others = moreDrivers.map((icd, i) => runCases(`other-${i}`, filters, { icd }));
const both = report('both', [sound, faulty]);
const failure = faulty.devices[0].results.find((result) => result.case === broken);
const rule = faulty.requirements[failure.requirement];

const browser = await launchBrowser();
after(() => browser.close());

const kindRow = (page, name) => page.locator('.summary tr', { has: page.getByText(name, { exact: true }) });
const caseRow = (page, name) => page.locator(`[data-case="${name}"]`);

test('the summary tells the faulty driver from the sound one, with no script', () =>
  visit(browser, both, { javaScriptEnabled: false }, async (page) => {
    const [before, now] = await kindRow(page, 'Coarse-grain SVM').locator('td').allInnerTexts();
    assert.match(before, /✓\s*Works/);
    assert.match(now, /≠\s*Wrong data/);
    assert.equal(await kindRow(page, 'Plain buffer').isVisible(), false);
    await page.locator('summary', { hasText: 'Buffers' }).click();
    assert.equal(await kindRow(page, 'Plain buffer').isVisible(), true);
  }));

test('a verdict leads to its causes, and a cause to the evidence', () =>
  visit(
    browser,
    both,
    { fragment: '#view=summary', permissions: ['clipboard-read', 'clipboard-write'] },
    async (page) => {
      await kindRow(page, 'Coarse-grain SVM').getByRole('link', { name: 'Wrong data', exact: true }).click();
      await page.locator('.cause summary').click();
      await page.locator('.cause', { hasText: rule.text }).getByRole('link', { name: broken }).click();
      const sheet = page.getByRole('dialog');
      await sheet.getByRole('heading', { name: broken }).waitFor();
      assert.equal(await sheet.getByRole('link', { name: rule.section }).getAttribute('href'), rule.link);
      assert.ok((await sheet.innerText()).includes(failure.call));
      const expected = failure.bytes.expected.split(' ');
      const differing = failure.bytes.got.split(' ').filter((pair, i) => pair !== expected[i]);
      assert.deepEqual(await sheet.locator('.got mark').allInnerTexts(), differing);

      await sheet.locator('section', { hasText: 'Run it again' }).getByRole('button', { name: 'Copy' }).click();
      await sheet.getByRole('button', { name: 'Copied' }).waitFor();
      const command = await page.evaluate(() => navigator.clipboard.readText());
      assert.ok(command.startsWith('svmcheck run --icd ') && command.endsWith(` --filter ${broken}`), command);
    },
  ));

test('the keyboard alone opens a suite, a scenario and a cell, and comes back', () =>
  visit(browser, report('long', [longer(sound), longer(faulty)]), { fragment: '#view=matrix' }, async (page) => {
    await page.locator('[data-key="map"]').focus();
    await drawnAfter(page, () => page.keyboard.press('Enter'));
    await page.keyboard.press('ArrowDown');
    await drawnAfter(page, () => page.keyboard.press('Enter'));
    for (const key of ['ArrowDown', 'ArrowRight']) await page.keyboard.press(key);
    await drawnAfter(page, () => page.keyboard.press('Enter'));
    const name = await page.getByRole('dialog').getByRole('heading', { level: 2 }).innerText();
    await drawnAfter(page, () => page.keyboard.press('Escape'));
    assert.equal(await page.locator(':focus').getAttribute('data-key'), `${name} 1`);
    await page.keyboard.press('/');
    assert.equal(await page.locator(':focus').getAttribute('name'), 'q');
  }));

// A short matrix starts unfolded.
function longer(run) {
  const [device] = run.devices;
  const more = Array.from({ length: 30 }, (_, i) => ({ ...device.results[0], case: `padding.scenario.case_${i}` }));
  return { ...run, devices: [{ ...device, results: [...device.results, ...more] }] };
}

test('filters narrow the matrix, and survive a reload', () =>
  visit(browser, both, { fragment: '#view=matrix' }, async (page) => {
    const failing = faulty.devices[0].results.filter(({ status }) => status === 'fail').map((result) => result.case);
    await drawnAfter(page, () => page.getByLabel('Differences only').check());
    assert.deepEqual(await shownCases(page), failing.sort());

    await drawnAfter(page, () => page.getByLabel('Status').selectOption('fail'));
    await drawnAfter(page, () => page.getByLabel('Memory kind').selectOption('svm_coarse'));
    await drawnAfter(page, () => page.getByRole('searchbox').fill('map.*4097 BYTES'));
    await page.reload();
    assert.deepEqual(await shownCases(page), [broken]);
    assert.equal(await page.getByLabel('Memory kind').inputValue(), 'svm_coarse');

    await page.getByLabel('Class').selectOption('error_code');
    await page.getByText('No case matches.').waitFor();
    await page.getByRole('link', { name: 'Clear' }).click();
    await page.locator('.matrix').waitFor();
  }));

test("a case's name is an anchor to its worst cell, and a cell's URL to that cell", () =>
  visit(browser, both, { fragment: `#${broken}` }, async (page) => {
    await page.locator('dialog .bytes').waitFor();
    await drawnAfter(page, () => page.getByRole('button', { name: 'Close' }).click());
    await drawnAfter(page, () => caseRow(page, broken).getByRole('link', { name: 'pass' }).click());
    await page.reload();
    assert.match(await page.locator('dialog .badge').first().innerText(), /pass/);
  }));

test('a run against a baseline opens on its regressions', () =>
  visit(browser, reportIn('faulty'), {}, async (page) => {
    assert.match(await page.locator('#headline').innerText(), /^STOP/);
    await page.locator('.part.broke .change .badge').first().click();
    await page.getByRole('link', { name: broken }).click();
    await page.getByRole('dialog').getByText('In the baseline: pass.').waitFor();
  }));

test('a comparison shows fixes and lost capabilities', () => {
  const newer = structuredClone(sound);
  newer.devices[0].capabilities.svm_coarse = false;
  return visit(browser, comparison('fixed', faulty, newer), {}, async (page) => {
    assert.ok((await page.locator('.part.fixed').innerText()).includes(faulty.devices[0].causes[0].title));
    assert.match(await page.locator('.part.support').innerText(), /lost capability\s*svm_coarse/);
  });
});

for (const [name, options] of Object.entries({
  'in the dark': { colorScheme: 'dark' },
  'on a phone': { viewport: { width: 375, height: 700 } },
})) {
  test(`every view of all the drivers fits the window ${name}`, () =>
    visit(
      browser,
      report('all', [sound, ...others, faulty]),
      { ...options, fragment: '#view=summary' },
      async (page) => {
        const views = {
          Causes: '.cause',
          Timeline: '.timeline',
          Findings: '.finding',
          Matrix: '.matrix',
          'From CUDA': 'text=cudaMallocManaged',
          Coverage: '.coverage',
          Devices: 'text=opencl_version',
          Summary: '.summary',
        };
        for (const [title, content] of Object.entries(views)) {
          await drawnAfter(page, () => tab(page, title).click());
          await page.locator(content).first().waitFor();
          assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), title);
        }
      },
    ));
}

test('print unfolds the summary, on white', () =>
  visit(browser, both, { colorScheme: 'dark', fragment: '#view=summary' }, async (page) => {
    await page.emulateMedia({ media: 'print' });
    assert.equal(await kindRow(page, 'Plain buffer').isVisible(), true);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(255, 255, 255)');
  }));
