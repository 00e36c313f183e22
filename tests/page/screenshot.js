// Makes the README's picture of the first screen.
// Usage: SVMCHECK=build/svmcheck node tests/page/screenshot.js docs/matrix.png RESULTS...
import path from 'node:path';
import { launchBrowser, visit } from './browser.js';
import { report } from './workspace.js';

const [picture, ...results] = process.argv.slice(2).map((file) => path.resolve(file));
if (results.length === 0) throw new Error('Name the picture, then the results.');
const file = report('picture', results);
const browser = await launchBrowser();
await visit(browser, file, {}, (page) => page.screenshot({ path: picture, fullPage: true }));
await browser.close();
