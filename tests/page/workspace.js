// Runs svmcheck in a temporary folder that goes away with the process.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const folder = mkdtempSync(path.join(tmpdir(), 'svmcheck-page-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

export function pathSetting(name) {
  if (!process.env[name]) throw new Error(`${name} is not set; docs/report.md says what it names.`);
  return path.resolve(process.env[name]);
}

function svmcheck(words, allowedCodes, env = {}) {
  const options = { cwd: folder, env: { ...process.env, ...env }, encoding: 'utf8' };
  const { status, stdout, stderr, error } = spawnSync(pathSetting('SVMCHECK'), words, options);
  if (!allowedCodes.includes(status)) throw new Error(`svmcheck ${words[0]}: ${error ?? status}\n${stdout}${stderr}`);
  return status;
}

export function readResults(file) {
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** Runs the cases on a real driver, with one of the faulty layer's bugs if `bug` names one. */
export function runCases(name, filters, { icd = pathSetting('SVMCHECK_TEST_ICD'), bug, baseline } = {}) {
  const words = ['run', '--icd', icd, '--device', 'index:0', '--out', name];
  words.push(...filters.flatMap((filter) => ['--filter', filter]), ...(baseline ? ['--baseline', baseline] : []));
  const layer = () => path.join(pathSetting('SVMCHECK_LAYERS'), 'libfaulty_layer.so');
  svmcheck(words, [0, 1], bug ? { OPENCL_LAYERS: layer(), FAULTY_BUG: bug } : {});
  return readResults(path.join(folder, name, 'results.json'));
}

/** The page of a run whose only driver, named by these bytes, does not exist. */
export function reportOfMissingDriver(name, library) {
  writeFileSync(path.join(folder, `${name}.icd`), library);
  svmcheck(['run', '--icd', `./${name}.icd`, '--out', name], [3]);
  return reportIn(name);
}

export function reportIn(name) {
  return path.join(folder, name, 'report.html');
}

function saved(name, run) {
  writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(run));
  return `${name}.json`;
}

/** The page of these runs: each a path, or the content of a results.json. */
export function report(name, runs) {
  const files = runs.map((run, i) => (typeof run === 'string' ? run : saved(`${name}-${i}`, run)));
  svmcheck(['report', ...files, '--out', `${name}.html`], [0]);
  return path.join(folder, `${name}.html`);
}

/** The exit code of `compare`, for an application that uses these words. */
export function verdictFor(uses, older, newer) {
  return svmcheck(['compare', saved('judged-old', older), saved('judged-new', newer), '--uses', uses], [0, 1, 3]);
}

export function comparison(name, older, newer) {
  svmcheck(['compare', saved(`${name}-old`, older), saved(`${name}-new`, newer), '--out', name], [0, 1, 3]);
  return reportIn(name);
}

/** The page of `svmcheck check`, for a process whose layer wrote this log. A shell plays the layer's part. */
export function checkReport(name, log, suppressions) {
  writeFileSync(path.join(folder, `${name}.log`), log);
  writeFileSync(path.join(folder, `${name}.supp`), suppressions);
  const play = ['sh', '-c', `cp ${name}.log "$SVMCHECK_CHECK_DIR"`];
  svmcheck(['check', '--out', name, '--suppress', `${name}.supp`, '--', ...play], [0, 1]);
  return path.join(folder, name, 'check.html');
}
