// Short messages that come and go at the foot of the screen.

import { fill, h } from "../core/dom.js";

const area = document.getElementById("toasts");
const READING_MS_A_LETTER = 60;

let shown;

/** Each of `actions` is `{ label, run }`. The toast goes with its page, unless one of them works `anywhere`. */
export function toast(message, { action, actions = action ? [action] : [], detail, failure = false } = {}) {
  const control = ({ label, run }) =>
    h("button", { type: "button", onclick: () => (element.remove(), attempt(run)) }, label);
  const element = h(
    failure ? "div.toast.failure" : "div.toast",
    h("span", message, detail && h("small", detail)),
    actions.map(control),
  );
  fill(area, element);
  shown = { element, message, actions };
  if (actions.length && !actions.some(({ anywhere }) => anywhere))
    addEventListener("hashchange", () => element.remove(), { once: true });
  const least = failure || actions.length ? 7000 : 3000;
  setTimeout(() => element.remove(), Math.max(least, READING_MS_A_LETTER * element.textContent.length));
}

/** Adds to the toast that a change has just brought up. */
export function addToToast({ detail, action }) {
  if (shown?.element.isConnected) toast(shown.message, { detail, actions: [action, ...shown.actions].filter(Boolean) });
}

/** Run `action`, and say so if it fails. */
export async function attempt(action) {
  try {
    return await action();
  } catch (error) {
    toast(error.message, { failure: true });
  }
}
