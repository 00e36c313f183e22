// How large the page is and how soon it answers, for the given results and for 50 devices made of copies of them.
// Usage: SVMCHECK=build/svmcheck node benchmarks/page_load.js RESULTS.json...
import { statSync } from 'node:fs';
import { launchBrowser, visit } from '../tests/page/browser.js';
import { readResults, report } from '../tests/page/workspace.js';

const rounds = 5;
const manyDevices = 50;
const steps = {
  matrix: '#view=matrix',
  search: '#view=matrix&q=svm_coarse',
  findings: '#view=findings',
  causes: '#view=causes',
  application: '#view=summary&uses=svm_coarse,exec_info',
};

/** Each copy is another device, and its messages its own, so that it shares no more with the rest than one would. */
function copyOf(run, number) {
  const [device] = run.devices;
  const own = (result) => ({ ...result, message: result.message && `${result.message} (${number})` });
  return {
    ...run,
    devices: [{ ...device, position: number, name: `${device.name} ${number}`, results: device.results.map(own) }],
  };
}

/** Milliseconds to the frame after the page has loaded, and to the one after each step. */
function timeOnce(browser, file) {
  return visit(browser, file, { fragment: '#view=summary' }, (page) =>
    page.evaluate(async (fragments) => {
      const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      await painted();
      const times = { load: performance.now() };
      for (const [name, fragment] of Object.entries(fragments)) {
        const start = performance.now();
        await new Promise((resolve) => {
          addEventListener('hashchange', resolve, { once: true });
          location.hash = fragment;
        });
        await painted();
        times[name] = performance.now() - start;
      }
      return times;
    }, steps),
  );
}

const runs = process.argv.slice(2).map(readResults);
if (runs.length === 0) throw new Error('Name the results.json of some full runs.');
const copies = Array.from({ length: manyDevices }, (_, i) =>
  copyOf(runs[i % runs.length], Math.floor(i / runs.length)),
);
const files = [report('given', runs), report('many', copies)];

const browser = await launchBrowser();
const samples = files.map(() => []);
// In turns, so that a busy machine slows both alike.
for (let round = 0; round < rounds; round++) {
  for (const [i, file] of files.entries()) samples[i].push(await timeOnce(browser, file));
}
await browser.close();

const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
const line = ([given, many]) => ({
  given: Math.round(given),
  [`${manyDevices} devices`]: Math.round(many),
  ratio: Number((many / given).toFixed(1)),
});
const table = { 'size, KB': line(files.map((file) => statSync(file).size / 1000)) };
for (const name of ['load', ...Object.keys(steps)]) {
  table[`${name}, ms`] = line(samples.map((times) => median(times.map((time) => time[name]))));
}
console.table(table);
