// What the page makes of results that no driver at hand produces.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser, visit } from './browser.js';
import { report, reportOfMissingDriver } from './workspace.js';

const browser = await launchBrowser();
after(() => browser.close());

const requirements = {
  'a.data': { text: 'Data arrive.', class: 'data', since: '1.0' },
  'a.code': { text: 'Bad calls are refused.', class: 'error_code', since: '1.0' },
  'a.never': { text: 'Nobody can tell.', class: 'data', untestable: 'No call shows it.' },
};
const onlyCoarse = { svm_coarse: true, svm_fine: false, svm_atomics: false, svm_system: false };

function device(results, more = {}) {
  const usual = { status: 'pass', class: 'data', requirement: 'a.data', kind: 'svm_coarse' };
  return {
    name: 'Device',
    platform: 'Platform',
    driver_version: '1',
    type: 'gpu',
    icd: 'libdriver.so',
    capabilities: onlyCoarse,
    results: results.map((result, i) => ({ case: `a.b.case_${i}`, ...usual, ...result })),
    ...more,
  };
}

function run(devices, more = {}) {
  return { format: 1, kind: 'run', svmcheck_version: '0', complete: true, requirements, devices, ...more };
}

const rowTexts = async (page, heading, part = 'b') =>
  page.locator('.summary tr', { hasText: heading }).locator(`td ${part}`).allInnerTexts();

test('each way to fail has its own verdict and symbol', () => {
  const table = [
    [{}, 'Works', 'Yes'],
    [{ status: 'fail', class: 'error_code' }, 'Works, wrong codes', 'Yes'],
    [{ status: 'fail', class: 'query' }, 'Works, wrong queries', 'Yes'],
    [{ status: 'crash', requirement: 'a.code' }, 'Bad calls crash it', 'Yes'],
    [{ status: 'fail', class: 'error_code', refused: true }, 'Refuses valid calls', 'Mostly'],
    [{ status: 'fail' }, 'Wrong data', 'Only with care'],
    [{ status: 'flaky', first_status: 'fail', class: 'ordering' }, 'Wrong order', 'Only with care'],
    [{ status: 'crash' }, 'Crashes', 'Only with care'],
    [{ status: 'timeout' }, 'Hangs', 'Only with care'],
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
  return visit(browser, report('kinds', [run([device(results)])]), {}, async (page) => {
    assert.deepEqual(await rowTexts(page, 'new_kind'), ['Wrong data']);
    assert.deepEqual(await rowTexts(page, 'Can I use SVM?'), ['No, it is broken']);
    await page.locator('.summary tr', { hasText: 'Not tied to one kind' }).getByRole('link').click();
    await page.locator('.finding', { hasText: 'crash' }).waitFor();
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
  await visit(browser, file, {}, async (page) => {
    assert.equal(await page.locator('.summary thead small').innerText(), odd);
    await page.locator('.summary tbody tr', { hasText: '显卡' }).getByRole('link').click();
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
  const notices = (page) => page.locator('.notice').allInnerTexts();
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
