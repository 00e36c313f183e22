// Headless Chromium, for the tests, the benchmark and the README's picture.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  const executablePath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => path.join(folder, name)))
    .find((file) => existsSync(file));
  if (!executablePath) throw new Error('There is no chromium on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Hands `use` the report, and throws if the page logs an error or asks for anything but itself. */
export async function visit(browser, file, { fragment = '', ...options }, use) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const url = pathToFileURL(file).href;
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('request', (request) => request.url().split('#')[0] !== url && problems.push(`asked for ${request.url()}`));
  try {
    await page.goto(url + fragment);
    const result = await use(page);
    if (problems.length > 0) throw new Error(problems.join('\n'));
    return result;
  } finally {
    await context.close();
  }
}

export const tab = (page, name) => page.getByRole('navigation').getByRole('link', { name });
export const shownCases = (page) => page.locator('tr.case').evaluateAll((rows) => rows.map((row) => row.dataset.case));

// The page's own listener came first, so it has drawn by the time that this one runs.
export async function drawnAfter(page, action) {
  await page.evaluate(() => {
    window.drawn = new Promise((resolve) => addEventListener('hashchange', () => resolve(), { once: true }));
  });
  await action();
  await page.evaluate(() => window.drawn);
}

export function goTo(page, fragment) {
  return drawnAfter(page, () => page.evaluate((hash) => location.assign(hash), fragment));
}
