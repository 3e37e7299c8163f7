// Building elements. Strings only ever become text nodes, so nothing that a user or a photo says can become markup.

import { isolated, isRightToLeft } from "./words.js";

/**
 * `h("a.button.primary", { href, onclick }, "Open")`. The attributes may be left out.
 * Children may be nested in arrays; null, undefined and false are skipped.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** The address of one of the app's own files. */
export const asset = (name) => new URL(`../../${name}`, import.meta.url).pathname;

/** Text in Arabic or Hebrew runs from the right, and does not disturb what stands beside it. */
export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false);
  const isAlone = shown.length === 1;
  if (element instanceof HTMLElement && isAlone && isRightToLeft(shown[0])) element.dir = "auto";
  element.replaceChildren(...shown.map((child) => (isAlone ? child : isolated(child))));
  return element;
}

function build(element, classes, rest) {
  element.classList.add(...classes);
  if (element.localName === "input" || element.localName === "textarea") element.dir = "auto";
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** A function that redraws `element` only when its data differ, so that polling keeps focus and scroll. */
export function redrawing(element, draw) {
  let drawn;
  return (...data) => {
    const key = JSON.stringify(data);
    if (key !== drawn) fill(element, draw(...data));
    drawn = key;
  };
}
