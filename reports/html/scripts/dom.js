// Builds elements. Strings only ever become text nodes and attribute values, so results cannot turn into markup.

/**
 * @param {string} tag A tag name, then any classes, each after a dot.
 * @param {Record<string, string | false | undefined>} attributes
 * @param {...(Child | Child[])} children
 */
export function element(tag, attributes, ...children) {
  const [name, ...classes] = tag.split('.');
  const made = document.createElement(name);
  if (classes.length > 0) made.className = classes.join(' ');
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'string') made.setAttribute(key, value);
  }
  for (const child of children.flat()) {
    if (child) made.append(child);
  }
  return made;
}

/** @param {string} id One that page.html has. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A disclosure whose content is built when it first opens.
 * @param {string} tag
 * @param {Child[]} summary
 * @param {() => Child[]} content
 */
export function disclosure(tag, summary, content, open = false) {
  const details = element(tag, { open: open && '' }, element('summary', {}, summary));
  const fill = () => details.append(element('div', {}, content()));
  if (open) fill();
  else details.addEventListener('toggle', fill, { once: true });
  return details;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {Child[]} parts Those that are missing are left out.
 * @param {string} between
 * @returns {Child[]}
 */
export function joined(parts, between) {
  return parts.filter(Boolean).flatMap((part, i) => (i > 0 ? [between, part] : [part]));
}

/**
 * A dotted name that may wrap between its words.
 * @param {string} name
 */
export function wrappable(name) {
  return element(
    'span',
    {},
    name.split(/(?<=[._])/).flatMap((word) => [word, element('wbr', {})]),
  );
}
