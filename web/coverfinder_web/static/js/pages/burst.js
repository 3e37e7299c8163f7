// Gathering several views of the same books, to be judged together.

import { fill, h } from "../core/dom.js";
import { goInstead } from "../core/router.js";
import { count } from "../core/words.js";
import { button, header, iconButton, photoButtons } from "../parts/controls.js";
import { identify } from "./identify.js";

const views = []; // kept while the app is open, so that a glance at another page loses none

export function burstPage() {
  const tray = h("div.tray");
  const next = h("div.stack.tight");

  function add(files) {
    views.push(...files.map((file) => ({ file, src: URL.createObjectURL(file) })));
    show();
  }

  function drop(index, howMany) {
    for (const { src } of views.splice(index, howMany)) URL.revokeObjectURL(src);
    show();
  }

  async function send() {
    await identify(
      views.map(({ file }) => file),
      { together: true },
      {},
      goInstead,
    );
    drop(0, views.length);
  }

  function show() {
    const taken = views.map(({ src }, index) =>
      h(
        "div",
        h("img", { src, alt: `View ${index + 1}` }),
        iconButton("close", `Remove view ${index + 1}`, () => drop(index, 1)),
      ),
    );
    const free = [1, 2, 3].slice(views.length).map((position) => h("div.free", { "aria-hidden": true }, position));
    fill(tray, taken, free);
    fill(
      next,
      views.length > 1 &&
        button(`Find the books in ${count(views.length, "view")}`, send, { variant: "primary.large", symbol: "search" }),
    );
  }

  show();
  const why =
    "In dim light or with an unsteady hand, take two or three photos of the same books. Together they can show what none does alone.";
  return h(
    "div.stack.narrow",
    header("Several views", { parent: "/" }),
    h("p.muted", why),
    tray,
    photoButtons(add, "Add a view"),
    next,
  );
}
