// Small helpers. Text only ever enters the page through `textContent` and attributes.

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Element} parent
 * @param {string} className
 */
export function addTo(parent, className, text = "", tag = "div") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

/**
 * Leaves equal text alone, which spares the layout and screen readers.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} amount
 */
export function between(from, to, amount) {
  return from + (to - from) * amount;
}

/** @param {number[] | Float64Array} numbers */
export function sum(numbers) {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}
