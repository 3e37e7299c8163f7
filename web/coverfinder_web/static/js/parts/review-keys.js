// The review by keyboard. Each key acts on the current line.

import { h } from "../core/dom.js";
import { attempt } from "./toasts.js";

const HELP = {
  Enter: "accept",
  "↓": "next",
  T: "type",
  X: "swap",
  N: "not a book",
  S: "search",
  P: "photo",
  U: "undo",
};
const IN_THE_CORRECTOR = /^[2-9xsl]$/;

export const keyHelp = () =>
  h(
    "p.keys.muted",
    Object.entries(HELP).map(([key, use]) => h("span", h("kbd", key), ` ${use}`)),
  );

export function listenToKeys({ lines, current, setCurrent, undo }, signal) {
  function move(step) {
    const all = lines();
    setCurrent(all[all.indexOf(current()) + step] ?? current());
  }

  function press(within, key) {
    within?.querySelector(`[data-key="${key}"]`)?.click();
  }

  function actionOf(key, line) {
    if (key === "u") return undo;
    if (key === "a") return () => press(line?.element.closest("section"), key);
    if (!line) return null;
    if (IN_THE_CORRECTOR.test(key))
      return () => {
        line.open();
        press(line.element, key);
      };
    const submit = () => line.element.querySelector("form").requestSubmit();
    return {
      enter: line.isOpen() ? submit : line.accept,
      1: line.accept,
      n: line.dismiss,
      t: () => line.open(true),
      p: () => press(line.element, key),
      escape: line.close,
      arrowdown: () => move(1),
      arrowright: () => move(1),
      arrowup: () => move(-1),
      arrowleft: () => move(-1),
    }[key];
  }

  function onkeydown(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (document.querySelector("dialog") || (event.repeat && !key.startsWith("arrow"))) return;
    if (event.target.matches("input") ? key !== "escape" : key === "enter" && event.target.closest("a, button")) return;
    const action = actionOf(key, current());
    if (!action) return;
    event.preventDefault();
    attempt(action);
    const { element } = current() ?? {};
    if (!element?.contains(document.activeElement) && !document.querySelector("dialog"))
      element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: "nearest" });
  }

  addEventListener("keydown", onkeydown, { signal });
}
