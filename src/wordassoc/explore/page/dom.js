// Making elements. Words reach the page only as text nodes and attribute values, never as markup.

const $ = (selector) => document.querySelector(selector);

// Attributes that are functions become listeners. Children that are null or false are left out.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat().filter(Boolean);
const fill = (node, ...children) => node.replaceChildren(...present(children));
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (...children) => html("p", { class: "note" }, ...children);

const whole = (value) => value.toLocaleString("en");
const counted = (count, things) => `${whole(count)} ${count === 1 ? things.replace(/s$/, "") : things}`;

// One number of decimals for all the values, so that they line up.
function decimalsFor(values) {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const digits = values.every(Number.isInteger) ? 0 : largest >= 100 ? 1 : largest > 1 ? 2 : 3;
  return new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).format;
}
