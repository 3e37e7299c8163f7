// What stands in for a page that could not be loaded.

import { connection } from "../core/api.js";
import { h } from "../core/dom.js";
import { link, refresh } from "../core/router.js";
import { button, emptyState, header } from "../parts/controls.js";

export function failurePage(error, signal) {
  connection.addEventListener("recovered", refresh, { signal });
  const next = error.passing ? button("Try again", refresh, { variant: "primary" }) : button("Go to the start", link("/"));
  const advice = error.passing ? "This page comes back by itself when it can." : "";
  return h(
    "div.stack.narrow",
    header("Not available", { parent: "/" }),
    emptyState("alert", error.message, advice, next),
  );
}
