// Builds elements from text alone, so that nothing a peer sent can become markup.

/** @typedef {Element | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const SVG = 'http://www.w3.org/2000/svg';
const SVG_TAGS = new Set(['svg', 'rect', 'line', 'circle']);
// Controls and direction marks let an id disguise the text around it.
const INVISIBLE = /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** @param {string} text */
function visible(text) {
  return text.replace(INVISIBLE, (mark) => {
    return `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/**
 * @param {string} selector a tag, and classes after dots
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === 'string' ? visible(child) : child);
  }
  return element;
}

/** @param {string} selector @param {(Child | Child[])[]} children */
export function text(selector, ...children) {
  return el(selector, {}, ...children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Its `data-key`, or else its place among those that have none. @param {ChildNode[]} nodes */
function byKey(nodes) {
  let place = 0;
  return new Map(
    nodes.map((node) => {
      const key = node instanceof Element && node.getAttribute('data-key');
      return [`${node.nodeName} ${key ? `=${key}` : place++}`, node];
    }),
  );
}

/** @param {ChildNode} old @param {ChildNode} fresh */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    // Whether a <details> is open is the reader's choice.
    if (name !== 'open' && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== 'open' && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, [...fresh.childNodes]);
}

/**
 * Gives `parent` these children by changing the ones that it has, which keeps focus, selected
 * text and the scroll position.
 * @param {Element} parent
 * @param {(ChildNode | false | undefined)[]} children
 */
export function patch(parent, children) {
  const olds = byKey([...parent.childNodes]);
  const wanted = byKey(children.filter((child) => !!child));
  for (const [key, old] of olds) {
    if (!wanted.has(key)) old.remove();
  }
  let next = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const old = olds.get(key);
    if (old) update(old, fresh);
    // Moving an element takes the focus from it, so the others move around it.
    if (old && (old === next || old.contains(document.activeElement))) {
      next = old.nextSibling;
    } else {
      parent.insertBefore(old ?? fresh, next);
    }
  }
}

/** A live region is read out again whenever it is written.
 * @param {string} id @param {string} words */
export function say(id, words) {
  patch(byId(id), [words !== '' && document.createTextNode(visible(words))]);
}

/** @param {string} id @param {string} selector */
export function within(id, selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (byId(id).querySelectorAll(selector))];
}
