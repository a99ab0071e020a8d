// Building and updating elements. Every string becomes a text node or an
// attribute's value, so nothing from a broker or a template is ever markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Returns a new element. A function listens for the event that its key names,
 * and an attribute that is false or undefined is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined | ((event: Event) => unknown)>} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(key, value);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(key, value === true ? "" : value);
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children. The keyboard's focus and caret stay on whatever has the same id.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...children.flatMap((child) => child || []));
  const successor = focused?.id ? document.getElementById(focused.id) : null;
  successor?.focus({ preventScroll: true });
  if (hasCaret(focused) && hasCaret(successor)) {
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function hasCaret(element) {
  return (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.selectionStart !== null;
}

/**
 * Returns a part of a page that is redrawn only when its data changes, so that
 * news of something else does not disturb a click or a selection.
 * @template T
 * @param {(data: T) => Child[]} draw
 * @returns {{element: HTMLElement, show: (data: T) => void}}
 */
export function region(draw) {
  const element = h("div", { class: "stack" });
  let drawn = "";
  return {
    element,
    show(data) {
      const next = JSON.stringify([data]);
      if (next !== drawn) {
        drawn = next;
        fill(element, ...draw(data));
      }
    },
  };
}

/**
 * Returns an element that index.html is known to have.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
