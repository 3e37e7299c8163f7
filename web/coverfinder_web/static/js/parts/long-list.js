// A list that grows as it is scrolled, since a phone takes seconds to lay out a thousand rows.

import { h, redrawing } from "../core/dom.js";

const FIRST_ROWS = 40;
const MIN_ROW_PX = 50;

/** As `redrawing`, for one list of items. The returned function also takes how many of them must be there. */
export function longList(element, draw) {
  let items = [];
  let limit = FIRST_ROWS + Math.ceil((history.state?.scrollY ?? 0) / MIN_ROW_PX); // to come back to the same spot
  const end = h("div");
  const redraw = redrawing(element, (shown, isCut) => [draw(shown), isCut && end]);
  const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && grow(), { rootMargin: "100%" });
  const controls = () => [...element.querySelectorAll("a, button")];

  function grow() {
    const focused = controls().indexOf(document.activeElement);
    show(items, 2 * limit);
    controls()[focused]?.focus({ preventScroll: true });
  }

  function show(all, atLeast = 0) {
    [items, limit] = [all, Math.max(limit, atLeast)];
    redraw(items.slice(0, limit), items.length > limit);
    watcher.disconnect();
    if (items.length > limit) watcher.observe(end);
  }

  return show;
}
