// Results that no driver produced, in the form of results.json.

export const requirements = {
  'a.data': { text: 'Data arrive.', class: 'data', since: '1.0', section: 'Data', link: 'https://example.org/a#b' },
  'a.data_later': { text: 'Commands keep their order.', class: 'ordering', since: '1.0' },
  'a.code': { text: 'Bad calls are refused.', class: 'error_code', since: '1.0' },
  'a.never': { text: 'Nobody can tell.', class: 'data', untestable: 'No call shows it.' },
};
export const onlyCoarse = { svm_coarse: true, svm_fine: false, svm_atomics: false, svm_system: false };

export function device(results, more = {}) {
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

export function run(devices, more = {}) {
  return { format: 1, kind: 'run', svmcheck_version: '0', complete: true, requirements, devices, ...more };
}

/** Results named `start`_0 and so on. */
export function several(count, start, result = {}) {
  return Array.from({ length: count }, (_, i) => ({ case: `${start}_${i}`, ...result }));
}

export const crash = {
  status: 'crash',
  call: 'clEnqueueSVMMap',
  message: 'The process was killed by SIGSEGV in clEnqueueSVMMap.',
};
export const disorder = {
  status: 'fail',
  class: 'ordering',
  requirement: 'a.data_later',
  message: 'The write ran early.',
};
export const invalidCall = { class: 'error_code', requirement: 'a.code' };
