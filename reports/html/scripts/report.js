// What is sent to a driver's makers: a cause's C file and its bug report, with nothing that names the reader's machine.
import { counted } from './dom.js';
import { lookOf } from './pieces.js';
import { cases, cellOf, data, descriptions, groupName, requirements, ruleOf, textOf } from './results.js';

const mostCasesNamed = 20;

/**
 * @param {Case} each
 * @param {number} column
 */
export const repeatCommand = (each, column) =>
  cellOf(each, column)?.command ?? data.columns[column].command + each.name;

/**
 * @param {Case} each
 * @param {number} column
 */
export const reproCommand = (each, column) => textOf(cellOf(each, column)?.repro);

/** @param {string} path A file's name tells which library it is; a folder's may be its owner's. */
function withoutFolders(path) {
  const [, name, end] = /([^/\\]*?)([.:]*)$/.exec(path) ?? [];
  return (/^[^.].*\.[a-z]/i.test(name) && !/^\/(home|Users)\/[^/]*$/.test(path) ? name : 'PATH') + end;
}

/** @param {string} text */
const asPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

const pathPart = String.raw`[^\s/\\'"\`*()<>[\]{},;:|=]+`;
const anyPath = new RegExp(
  [
    // In quotes, a path may hold spaces.
    String.raw`(?<=')(?:~|\.\.?)?/[^'\n]*/[^'\n]*(?=')|(?<=")(?:~|\.\.?)?/[^"\n*\\]+/[^"\n\\]*(?=")`,
    String.raw`(?:file://|(?<![\w/*.~)\]])|(?<=\s-[IL]))(?:~\w*|\.{0,2}/${pathPart})(?:/${pathPart})+/?`,
    String.raw`\b[A-Za-z]:(?:\\${pathPart}){2,}`,
  ].join('|'),
  'g',
);

/**
 * @param {string} text
 * @param {number} column
 */
function withoutPaths(text, column) {
  const { icd, library, loader, layers } = data.columns[column].device;
  // No pattern can tell where a path with a space ends, or a relative one begins, but these are known.
  const known = [icd, library, loader, ...layers].filter((path) => path.includes('/'));
  const spaced = known.flatMap((path) => /^.* [^/]*(?=\/)/.exec(path) ?? []);
  let plain = text;
  for (const path of known.sort((a, b) => b.length - a.length)) {
    plain = plain.replace(new RegExp(`(?<![\\w/.])${asPattern(path)}(?![\\w/])`, 'g'), () => withoutFolders(path));
  }
  for (const folder of spaced) plain = plain.replaceAll(folder, '/PATH');
  return plain.replace(anyPath, withoutFolders);
}

/**
 * @param {string} text
 * @param {number} column
 */
function withoutHost(text, column) {
  const { host, device } = data.columns[column];
  const { name } = host;
  if (!name) return text;
  const names = `${asPattern(name)}|${asPattern(name.split('.')[0] || name)}(?:\\.[a-z][\\w-]*)*`;
  // A host is often called after its system, as "ubuntu" is.
  const kept = [host.os, device.platform, device.name].filter(Boolean);
  const pattern = [...kept.map(asPattern), `(?<![a-z0-9])(?:${names})(?![a-z0-9])`].join('|');
  return text.replace(new RegExp(pattern, 'gi'), (found) =>
    found !== name && kept.some((fact) => fact.toLowerCase() === found.toLowerCase()) ? found : 'HOST',
  );
}

/**
 * Empty where the cause has none.
 * @param {Cause} cause
 * @param {number} column
 */
export function reproducerOf(cause, column) {
  // A host may well be called "node" or "main", which the code must keep.
  return withoutPaths(textOf(cause.reproducer), column).replace(/"(?:\\.|[^"\\\n])*"|\/\*[^]*?\*\/|\/\/.*/g, (part) =>
    part.startsWith('"') ? part : withoutHost(part, column),
  );
}

/**
 * A Markdown code block that nothing in the text can end.
 * @param {string} text
 */
function fenced(text, language = '') {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** @param {string} text */
const inMarkdown = (text) => text.replace(/\s+/g, ' ').replace(/[\\`*<[\]]/g, '\\$&');

/**
 * In Markdown.
 * @param {Cause} cause
 * @param {number} column
 */
export function bugReport(cause, column) {
  const { device, version, host, run } = data.columns[column];
  const each = cases[cause.cases[0]];
  const cell = cellOf(each, column);
  const id = ruleOf(each, cell);
  const rule = requirements.get(id);
  /** @type {(text: string) => string} */
  const clean = (text) => withoutHost(withoutPaths(text, column), column);
  /** @type {(text: string) => string} */
  const command = (text) =>
    withoutPaths(text.replace(/(?<= --(?:cases|replay|profile) )(?:'[^']*'|\S)+/g, withoutFolders), column).replace(
      // The names of cases and devices stay whole, though a host may be called "cpu" or "map".
      /(?<! (?:repro|--filter|--device)) (?:'[^']*'|\S)+|( (?:'[^']*'|\S)+)/g,
      (word, name) => name ?? withoutHost(word, column),
    );
  /** @type {(title: string, ...parts: (string | false | undefined)[]) => string[]} */
  const section = (title, ...parts) => (parts.some(Boolean) ? [`## ${title}`, ...parts.map((part) => part || '')] : []);

  const facts = Object.entries({
    Driver: `${device.platform} ${version}${device.library && ` (${clean(device.library)})`}`,
    Device: `${device.name}, OpenCL ${device.capabilities.opencl_version ?? 'version unknown'}`,
    Layers: device.layers.map(clean).join(', '),
    OS: `${host.os ?? 'unknown'}${host.kernel ? `, kernel ${clean(host.kernel)}` : ''}`,
    Architecture: host.architecture ?? 'unknown',
    'Found by': `svmcheck ${run.svmcheck}, case ${each.name}`,
  });
  const source = reproducerOf(cause, column);
  const { bytes, after, call } = cell ?? {};
  const [message, output] = [cell?.message, cell?.output].map((text) => clean(textOf(text)));
  const others = cause.cases.slice(1).map((index) => cases[index].name);
  const repro = reproCommand(each, column);
  const parts = [
    `# ${inMarkdown(clean(cause.title))}`,
    facts.flatMap(([key, value]) => (value ? `- ${key}: ${inMarkdown(value)}` : [])).join('\n'),
    ...section(
      'Expected',
      inMarkdown(`${rule?.text ?? ''} (rule ${id})`),
      rule && inMarkdown(`${rule.section}${rule.link.startsWith('https://') ? `: ${rule.link}` : ''}`),
    ),
    ...section(
      'Got',
      inMarkdown(
        `${cause.valid ? 'A valid program' : 'An invalid call'}: ${lookOf(cell).word}${call ? `, at ${call}` : ''}.`,
      ),
      message && fenced(message),
      bytes && fenced(`from byte ${bytes.offset}\nexpected  ${bytes.expected}\ngot       ${bytes.got}`),
      output && `The driver printed:\n\n${fenced(output)}`,
    ),
    ...section('What avoids it', inMarkdown(clean(cause.workaround))),
    ...section(
      'The calls made',
      inMarkdown(descriptions.get(groupName(each, 2)) ?? ''),
      after && `It fails only after these cases, in one process:\n\n${fenced(after.join('\n'))}`,
      source &&
        `Build this with \`cc bug.c -lOpenCL -pthread\`. It exits 0 where the rule is kept.\n\n${fenced(source, 'c')}`,
      !source && cause.no_reproducer && inMarkdown(`There is no C file: ${clean(cause.no_reproducer)}`),
      !source && !cause.no_reproducer && repro && `This writes them as a C file:\n\n${fenced(command(repro), 'sh')}`,
      `With svmcheck:\n\n${fenced(command(repeatCommand(each, column)), 'sh')}`,
    ),
    ...section(
      `${counted(others.length, 'more case')} of this cause`,
      others.length > 0 &&
        fenced([...others.slice(0, mostCasesNamed), others.length > mostCasesNamed ? '...' : ''].join('\n')),
    ),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
