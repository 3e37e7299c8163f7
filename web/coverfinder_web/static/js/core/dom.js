// Building elements. Strings only ever become text nodes, so nothing that a user or a photo says can become markup.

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

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function build(element, classes, rest) {
  element.classList.add(...classes);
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
