// What the page tells its reader to do: causes, bug reports, an application's verdict, upgrades, history and costs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { drawnAfter, goTo, launchBrowser, shownCases, tab, visit } from './browser.js';
import { crash, device, disorder, invalidCall, onlyCoarse, run, several } from './invented.js';
import { comparison, report, verdictFor } from './workspace.js';

const browser = await launchBrowser();
after(() => browser.close());

// Where every case fails, one cause explains them all.
const soundNeighbours = several(60, 'a.sound.neighbour');

const texts = (page, selector) => page.locator(selector).allInnerTexts();

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download'), button.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), 'utf8') };
}

test('a run leads with its causes, each with a C file and a bug report that names nothing local', () => {
  const library = '/home/Jo Smith/secret/libdriver.so';
  const code = 'int main(void) {\n  int node = 8 /2/ 1; // ```\n  return clFinish(queue) + node;\n}\n';
  const output = `node.example.com: ${library}(+0x1f) "/srv/secret lab/k.cl"
../secret/a.c:4 /home/jo, ~/secret NODE`;
  const bytes = { offset: 7, expected: '01 02', got: '01 ff' };
  const results = [
    ...soundNeighbours,
    ...several(9, 'a.bad.call', { ...crash, ...invalidCall, call: 'clSVMFree' }),
    ...several(2, 'a.order.early', disorder),
    { case: 'a.query.size', status: 'fail', class: 'query', call: 'clGetMemObjectInfo' },
    ...several(3, 'a.map.dies', { ...crash, output, bytes }),
  ];
  const causes = [
    {
      cases: ['a.map.dies_1'],
      workaround: 'Call clFinish first.',
      reproducer: `/* ${library} on node: ./a.out */\n${code}`,
    },
    { cases: ['a.order.early_0'], no_reproducer: 'It needs two threads.' },
  ];
  const host = { name: 'node.example.com', os: 'Some Linux 12', architecture: 'riscv64' };
  const file = report('causes', [
    run([device(results, { icd: library, library, causes, driver_version: '4.5' })], { host, svmcheck_version: '9.8' }),
  ]);
  return visit(browser, file, { permissions: ['clipboard-read', 'clipboard-write'] }, async (page) => {
    assert.deepEqual(await texts(page, '.cause h3 .badge'), [
      '✸ crash',
      '⇄ wrong order',
      '! wrong query answer',
      '↯ crash or hang on an invalid call',
    ]);
    assert.deepEqual(await texts(page, '.cause .workaround'), ['Call clFinish first.']);
    assert.doesNotMatch(await page.locator('main').innerText(), /new failure/i);
    const card = (place) => page.locator('.cause').nth(place);
    assert.match(await card(1).innerText(), /No C file: It needs two threads\./);
    assert.match(await card(2).innerText(), /svmcheck repro a\.query\.size --icd '.*' --out bug\.c/);

    assert.deepEqual(await downloaded(page, card(0).getByRole('button', { name: 'Download C file' })), {
      name: 'a-map-dies_1.c',
      text: `/* libdriver.so on HOST: ./a.out */\n${code}`,
    });
    await card(0).getByRole('button', { name: 'Copy bug report' }).click();
    await card(0).getByRole('button', { name: 'Copied' }).waitFor();
    const text = await page.evaluate(() => navigator.clipboard.readText());
    const facts = [
      'Data arrive.',
      'https://example.org/a#b',
      'Platform 4.5',
      'Some Linux 12',
      'riscv64',
      'svmcheck 9.8',
    ];
    const evidence = [crash.message, 'expected  01 02\ngot       01 ff', 'a.c:4', `${code}\`\`\`\`\n`, 'a.map.dies_2'];
    for (const part of [...facts, ...evidence, "--icd 'libdriver.so'"])
      assert.ok(text.includes(part), `${part}\n${text}`);
    assert.doesNotMatch(text.replace(code, ''), /home|\bjo\b|Smith|secret|srv|node|example\.com/i);
    assert.equal((await downloaded(page, card(0).getByRole('button', { name: 'Download bug report' }))).text, text);
  });
});

const withUsm = { ...onlyCoarse, usm_device: true };
const older = run([
  device(
    [
      ...several(3, 'a.coarse.mended', crash),
      ...several(2, 'a.coarse.sound'),
      ...several(2, 'a.usm.breaks', { kind: 'usm_device', requirement: 'a.data_later' }),
      ...several(4, 'a.fine.runs', { kind: 'svm_fine', status: 'unsupported' }),
      { case: 'a.fine.fails', kind: 'svm_fine', status: 'unsupported' },
      { case: 'a.barrier.holds', kind: '' },
      { case: 'a.bad.milder', ...crash, ...invalidCall },
    ],
    { capabilities: withUsm },
  ),
]);
const newer = run([
  device(
    [
      ...several(3, 'a.coarse.mended'),
      ...several(2, 'a.coarse.sound'),
      ...several(2, 'a.usm.breaks', { kind: 'usm_device', ...disorder }),
      ...several(4, 'a.fine.runs', { kind: 'svm_fine' }),
      { case: 'a.fine.fails', kind: 'svm_fine', status: 'fail' },
      { case: 'a.barrier.holds', kind: '' },
      { case: 'a.bad.milder', status: 'fail', ...invalidCall },
    ],
    { capabilities: withUsm, driver_version: '2' },
  ),
]);
const upgrade = report('upgrade', [older, newer]);

test('an upgrade shows what broke beside what was fixed, and what is new apart', () =>
  visit(browser, upgrade, { fragment: '#view=upgrade' }, async (page) => {
    const counts = (part) => texts(page, `.part.${part} a.count`);
    const parts = await Promise.all(['broke', 'fixed', 'support', 'fresh', 'milder'].map(counts));
    assert.deepEqual(parts, [['2 cases'], ['3 cases'], ['5 cases'], ['1 case'], ['1 case']]);
    const [broke, fixed] = await Promise.all(['.broke', '.fixed'].map((part) => page.locator(part).boundingBox()));
    assert.equal(broke.y, fixed.y);

    await drawnAfter(page, () => page.getByRole('link', { name: 'The changed cases' }).click());
    const changed = [
      'a.bad.milder',
      ...[0, 1, 2].map((i) => `a.coarse.mended_${i}`),
      'a.usm.breaks_0',
      'a.usm.breaks_1',
    ];
    assert.deepEqual(await shownCases(page), changed);
  }));

test("the choice of what an application uses gives the gate's verdict, says what it left out, and stays", () =>
  visit(browser, upgrade, { fragment: '#view=summary' }, async (page) => {
    await page.getByText('Choose what your application uses').click();
    await drawnAfter(page, () => page.getByLabel('Coarse-grain SVM', { exact: true }).check());
    await page.reload();
    assert.deepEqual(await texts(page, '.application .answer b'), ['Yes, but avoid 1 bug', 'Yes']);
    assert.match(
      await page.locator('#scope').innerText(),
      /^6 cases.*1 case of invalid calls, and 7 valid programs.*usm_device/,
    );
    await drawnAfter(page, () => tab(page, 'Matrix').click());
    assert.deepEqual((await shownCases(page)).slice(0, 2), ['a.barrier.holds', 'a.coarse.mended_0']);

    for (const [uses, code, word] of [
      ['svm_coarse', 0, /^PASS/],
      ['svm_coarse,usm_device', 1, /^STOP/],
    ]) {
      await goTo(page, `#view=upgrade&uses=${uses}`);
      assert.equal(verdictFor(uses, older, newer), code);
      assert.match(await page.locator('.upgrade .headline').innerText(), word);
    }
    await goTo(page, '#view=summary&uses=svm_fine,images');
    assert.deepEqual(await texts(page, '.application .answer small'), Array(2).fill('it does not offer svm_fine'));
  }));

test('a lost capability stops only the applications that use it', () => {
  const lost = structuredClone(newer);
  lost.devices[0].capabilities.usm_device = false;
  for (const result of lost.devices[0].results) if (result.kind === 'usm_device') result.status = 'unsupported';
  return visit(browser, comparison('lost', newer, lost), {}, async (page) => {
    assert.match(await page.locator('#headline').innerText(), /^STOP/);
    assert.match(
      await page.locator('.support').innerText(),
      /lost capability\s*usm_device[^]*Can no longer run\s*2 cases/,
    );
    await goTo(page, '#view=upgrade&uses=usm_device');
    assert.match(await page.locator('.headline:visible').innerText(), /^STOP/);
    await goTo(page, '#view=upgrade&uses=svm_coarse');
    assert.match(await page.locator('.headline:visible').innerText(), /^PASS/);
    assert.equal(verdictFor('svm_coarse', newer, lost), 0);
  });
});

test('an incomplete run passes nowhere', () => {
  const stopped = { ...structuredClone(newer), complete: false };
  stopped.devices[0].results[3].status = 'notrun';
  return visit(browser, comparison('stopped', newer, stopped), {}, async (page) => {
    assert.match(await page.locator('#headline').innerText(), /^NO VERDICT/);
    await goTo(page, '#view=upgrade&uses=svm_coarse');
    assert.match(await page.locator('.headline:visible').innerText(), /^NO VERDICT/);
    await drawnAfter(page, () => tab(page, 'Summary').click());
    assert.deepEqual(await texts(page, '.application .answer b'), ['Not known']);
    await drawnAfter(page, () => page.locator('#notices').getByRole('link', { name: '1 case' }).click());
    assert.deepEqual(await shownCases(page), ['a.coarse.sound_0']);
  });
});

test('runs of one device are named by label or date, and show when each cause came and went', () => {
  const night = (day, label, dying, early) => {
    const results = [
      ...soundNeighbours,
      ...several(4, 'a.map.dies').map((result, i) => (dying.includes(i) ? { ...result, ...crash } : result)),
      ...several(2, 'a.order.early', { requirement: 'a.data_later', ...early }),
    ];
    return run([device(results)], { date: `2026-03-0${day}T02:00:00Z`, label });
  };
  const nights = [
    night(3, '', [1, 2, 3], { status: 'notrun' }),
    night(1, '', [], disorder),
    night(5, 'rc1', [3], {}),
    night(2, '', [0, 1, 2], disorder),
    night(4, '', [], {}),
  ];
  return visit(browser, report('nights', nights), {}, async (page) => {
    assert.deepEqual(await texts(page, '.timeline .tag'), [
      '2026-03-01',
      '2026-03-02',
      '2026-03-03',
      '2026-03-04',
      'rc1',
    ]);
    assert.deepEqual(await texts(page, '.track small'), [
      'Came in 1, 2026-03-02; gone in 1, 2026-03-04; back in 1, rc1 (2026-03-05).',
      'There since 1, 2026-03-01; gone in 1, 2026-03-04.',
    ]);
    assert.equal(await page.locator('.track').last().locator('td').nth(2).innerText(), '? not tested');
  });
});

test('measurements show in Costs, and beside the way that the CUDA table names', () => {
  const figure = (metric, median) => ({ metric, at: 8e6, samples: 9, min: median, q1: median, median, q3: median });
  const figures = [figure('write_pageable', 0.002), figure('read_pageable', 0.004)];
  const measurements = [{ name: 'transfer.svm_coarse', kind: 'svm_coarse', status: 'pass', figures }];
  const runs = [
    run([device([{ case: 'managed.cuda_malloc.svm_coarse' }])]),
    run([device([], { measurements })], { kind: 'measure' }),
  ];
  const options = { fragment: '#view=costs', viewport: { width: 375, height: 700 } };
  return visit(browser, report('costs', runs), options, async (page) => {
    await page.locator('#costs svg').first().waitFor();
    await page.getByText('All figures').click();
    assert.match(await page.locator('#costs table').innerText(), /svm_coarse\s+4(\.0)? GB\/s/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await drawnAfter(page, () => tab(page, 'From CUDA').click());
    const cells = await page.locator('tr', { hasText: 'cudaMalloc, cudaMemcpy' }).locator('td').allInnerTexts();
    assert.equal(cells.length, 1);
    assert.match(cells[0], /4(\.0)? GB\/s to the device, 2(\.0)? GB\/s back/);
  });
});
