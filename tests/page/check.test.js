// The page of `svmcheck check`.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser, visit } from './browser.js';
import { checkReport } from './workspace.js';

const markup = `<img src=x onerror=alert(1)>${'long'.repeat(60)}`;
const lines = [
  'loaded\tversion=1\tpid=1\tprogram=app',
  'called',
  `device\tname=${markup}\tdriver=1`,
  'uses\tword=svm_coarse',
  `off\tcheck=write_to_read_only\treason=${markup}`,
  'finding\tnumber=1\tcheck=leak\twhat=Never freed.\tmade=/lib/libfoo.so+0x1',
  `finding\tnumber=2\tcheck=double_free\twhat=${markup}\tkernel=${markup}\tstack=/${markup}+0x2`,
  'finding\tnumber=3\tcheck=svm_without_map\twhat=A store.\tstack=/bin/app+0x3',
];
const file = checkReport('check', `${lines.join('\n')}\n`, 'leak in:libfoo.so\nout_of_bounds\n');

const browser = await launchBrowser();
after(() => browser.close());

test('the list leads to a finding, and one click selects its suppression', () =>
  visit(browser, file, {}, async (page) => {
    assert.match(await page.locator('.headline').innerText(), /^FAIL: 2 errors, 1 suppressed, 1 check off/);
    await page.getByRole('link', { name: 'The host uses coarse-grain SVM with no map' }).click();
    await page.locator('.finding:target .copy').click();
    assert.equal(await page.evaluate(() => String(getSelection())), 'svm_without_map at:app+0x3');
    assert.match(await page.locator('#suppressions').innerText(), /matched nothing\s+out_of_bounds/);
    assert.equal(await page.getByText('Never freed.').isVisible(), false);
    await page.getByText('1 suppressed finding').click();
    assert.equal(await page.getByText('Never freed.').isVisible(), true);
  }));

test('text from the program stays text, and fits a phone', () =>
  visit(browser, file, { viewport: { width: 360, height: 740 } }, async (page) => {
    assert.equal(await page.locator('img').count(), 0);
    assert.equal(await page.locator('#finding-1 > p').innerText(), markup);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }));
