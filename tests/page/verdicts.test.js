// What the page makes of results that no driver at hand produces.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { drawnAfter, launchBrowser, shownCases, visit } from './browser.js';
import { device, onlyCoarse, run } from './invented.js';
import { report, reportOfMissingDriver } from './workspace.js';

const browser = await launchBrowser();
after(() => browser.close());

const rowTexts = async (page, heading, part = 'b') =>
  page.locator('.summary tr', { hasText: heading }).locator(`td ${part}`).allInnerTexts();

test('each way to fail has its own verdict and symbol', () => {
  const table = [
    [{}, 'Works', 'Yes'],
    [{ status: 'fail', class: 'error_code' }, 'Works, wrong codes', 'Yes, but avoid 1 bug'],
    [{ status: 'fail', class: 'query' }, 'Works, wrong queries', 'Yes, but avoid 1 bug'],
    [{ status: 'fail', class: 'error_code', refused: true }, 'Refuses valid calls', 'Yes, but avoid 1 bug'],
    [{ status: 'fail' }, 'Wrong data', 'Yes, but avoid 1 bug'],
    [{ status: 'flaky', first_status: 'fail', class: 'ordering' }, 'Wrong order', 'Yes, but avoid 1 bug'],
    [{ status: 'crash' }, 'Crashes', 'Yes, but avoid 1 bug'],
    [{ status: 'timeout' }, 'Hangs', 'Yes, but avoid 1 bug'],
    [{ status: 'notrun' }, 'Incomplete', 'Not known'],
  ];
  const devices = table.map(([result]) => device([{}, { kind: 'svm_coarse_buffer' }, result]));
  return visit(browser, report('verdicts', [run(devices)]), {}, async (page) => {
    assert.deepEqual(
      await rowTexts(page, 'Coarse-grain SVM'),
      table.map(([, verdict]) => verdict),
    );
    assert.deepEqual(
      await rowTexts(page, 'Can I use SVM?'),
      table.map(([, , answer]) => answer),
    );
    assert.equal(new Set(await rowTexts(page, 'Coarse-grain SVM', 'i')).size, table.length);
  });
});

test('a green verdict opens on passes, and names the invalid calls apart', () => {
  const results = [{}, { kind: 'svm_coarse_buffer' }, { status: 'crash', requirement: 'a.code' }];
  return visit(browser, report('green', [run([device(results)])]), { fragment: '#view=summary' }, async (page) => {
    assert.deepEqual(await rowTexts(page, 'Coarse-grain SVM'), ['Works']);
    assert.deepEqual(await rowTexts(page, 'Can I use SVM?', 'small'), ['2 pass; 1 invalid call is fatal']);
    await drawnAfter(page, () => page.getByRole('link', { name: 'Yes', exact: true }).click());
    assert.deepEqual(await shownCases(page), ['a.b.case_0', 'a.b.case_1']);
  });
});

test('what was not tested never passes, nor counts', () => {
  const unsupported = { status: 'unsupported' };
  const devices = [
    device([unsupported]),
    device([{}, unsupported], { capabilities: { ...onlyCoarse, svm_coarse: false } }),
    device([{}, unsupported, { status: 'warn' }]),
  ];
  const file = report('untested', [run(devices), run([device([{}])], { complete: false, notes: ['It was stopped.'] })]);
  return visit(browser, file, {}, async (page) => {
    assert.deepEqual(await rowTexts(page, 'Coarse-grain SVM'), ['Not tested', 'Not offered', 'Works', 'Incomplete']);
    assert.deepEqual(await rowTexts(page, 'Can I use SVM?'), ['Not known', 'No', 'Not known', 'Not known']);
    assert.deepEqual(await rowTexts(page, 'Passed/tested'), ['none tested', '1/1', '1/2', '1/1']);
    assert.match(await page.locator('#notices').innerText(), /Incomplete[^]*It was stopped/);

    await page.getByRole('link', { name: 'Coverage' }).click();
    await page.getByRole('link', { name: 'untestable' }).click();
    await page.getByText('Data arrive.').waitFor({ state: 'detached' });
    await page.getByText('No call shows it.').waitFor();
  });
});

test('failures of no kind, and of an unknown one, are on the first screen', () => {
  const results = [
    { status: 'crash', kind: '', call: 'clSVMFree' },
    { status: 'fail', kind: 'new_kind' },
  ];
  return visit(browser, report('kinds', [run([device(results)])]), { fragment: '#view=summary' }, async (page) => {
    assert.deepEqual(await rowTexts(page, 'new_kind'), ['Wrong data']);
    assert.deepEqual(await rowTexts(page, 'Can I use SVM?'), ['No, it is broken']);
    await page.locator('.summary tr', { hasText: 'Not tied to one kind' }).locator('b a').click();
    await page.locator('.cause', { hasText: 'crash' }).waitFor();
  });
});

test('versions stand in order, and each step is judged', () => {
  const runs = [
    ['3.10', 'fail'],
    ['10.0', 'pass'],
    ['3.9', 'pass'],
  ].map(([version, status]) => run([device([{ status }], { driver_version: version })]));
  return visit(browser, report('versions', runs), {}, async (page) => {
    assert.deepEqual(await page.locator('.summary thead b').allInnerTexts(), ['3.9', '3.10', '10.0']);
    await page.getByRole('link', { name: 'Upgrade' }).click();
    await page.getByRole('heading', { name: '3.9 → 3.10' }).waitFor();
    assert.match((await page.locator('.upgrade .headline').allInnerTexts()).join(), /^STOP.*,PASS/);
  });
});

test('markup, Chinese and broken text stay text', async () => {
  const odd = `</script><!--<img src=x>"'&amp;{{data}} 显卡`;
  const result = {
    case: `a.${odd}`,
    status: 'crash',
    kind: odd,
    requirement: odd,
    call: odd,
    message: odd,
    output: `${odd}\u001b`,
  };
  const file = report('odd', [
    run([device([result], { name: odd, platform: odd, driver_version: odd })], {
      requirements: { [odd]: { text: odd, section: odd, class: 'data', link: 'javascript:void 0' } },
      notes: [odd],
    }),
  ]);
  await visit(browser, file, { fragment: '#view=summary' }, async (page) => {
    assert.equal(await page.locator('.summary thead small').innerText(), odd);
    await page.locator('.summary tr.kind', { hasText: '显卡' }).locator('b a').click();
    await page.locator('.cause summary').click();
    await page.locator('.cause li', { hasText: odd }).waitFor();
    await page.getByRole('link', { name: 'Findings' }).click();
    await page.locator('.finding .chips a').first().click();
    await page.getByRole('dialog').getByText(`${odd}\ufffd`, { exact: true }).waitFor();
    assert.equal(await page.locator('img, a:not([href^="#"])').count(), 0);
  });
});

test('bytes that are not UTF-8 are replaced', () => {
  const file = reportOfMissingDriver('bytes', Buffer.from('libno\xff\xc3<b>.so', 'latin1'));
  return visit(browser, file, {}, async (page) => {
    assert.ok((await page.locator('#notices').innerText()).includes('libno\ufffd\ufffd<b>.so'));
  });
});

test('a generated case shows its own command and its whole message', () => {
  const message = Array.from({ length: 40 }, (_, i) => `step ${i}`).join('\n');
  const repeat = 'svmcheck explore --replay 7';
  const file = report('explored', [run([device([{ status: 'fail', message, repeat }])], { kind: 'explore' })]);
  return visit(browser, file, {}, async (page) => {
    await page.locator('.case a').click();
    await page.getByRole('dialog').waitFor();
    assert.deepEqual(await page.locator('dialog pre').allInnerTexts(), [message, repeat]);
  });
});

test('a notice that holds for only some of the runs names their devices', async () => {
  const more = { kind: 'explore', selection: { filters: ['a.*'] } };
  const [left, right] = ['Left', 'Right'].map((name) => [device([{}], { name })]);
  const notices = (page) => page.locator('#notices .notice').allInnerTexts();
  await visit(browser, report('one-filtered', [run(left), run(right, more)]), {}, async (page) => {
    assert.deepEqual(await notices(page), [
      'Not the suites Right (Platform 1): These results come from svmcheck explore.',
      "Filtered Right (Platform 1): Only these cases were run: --filter 'a.*'",
    ]);
  });
  await visit(browser, report('both-filtered', [run(left, more), run(right, more)]), {}, async (page) => {
    assert.deepEqual(await notices(page), [
      'Not the suites These results come from svmcheck explore.',
      "Filtered Only these cases were run: --filter 'a.*'",
    ]);
  });
});

test('runs with no result, or no device, still make a page', async () => {
  await visit(browser, report('measured', [run([device([])], { kind: 'measure' })]), {}, async (page) => {
    assert.deepEqual(await rowTexts(page, 'Coarse-grain SVM'), ['Not tested']);
  });
  await visit(browser, report('deviceless', [run([])]), { fragment: '#view=matrix&device=9' }, (page) =>
    page.getByText('There is no device').waitFor(),
  );
});
