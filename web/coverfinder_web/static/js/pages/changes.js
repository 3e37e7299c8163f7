// Every missing, moved or returned book that waits for an answer.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { watchOutbox } from "../core/outbox.js";
import { changeCard, unanswered } from "../parts/changes.js";
import { emptyState, header } from "../parts/controls.js";
import { longList } from "../parts/long-list.js";

export async function changesPage({ query, signal }) {
  let { changes } = await get("/api/changes", { place: query.place });
  const list = h("div.stack.tight");
  const draw = longList(list, (open) =>
    open.length
      ? open.map(changeCard)
      : emptyState("review", "Nothing to confirm", "Scan a place again to see what has gone or moved."),
  );
  const show = () => draw((changes = unanswered(changes)));
  watchOutbox(show, signal);
  show();
  return h(
    "div.stack.narrow",
    header("Stocktake", { parent: "/review", detail: "Nothing changes until you confirm it" }),
    list,
  );
}
