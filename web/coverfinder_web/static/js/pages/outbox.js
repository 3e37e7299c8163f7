// What waits in this browser to reach the server, and the last results that came back.

import { h, redrawing } from "../core/dom.js";
import { isDone, isLook, outbox, watchOutbox } from "../core/outbox.js";
import { link } from "../core/router.js";
import { count } from "../core/words.js";
import { emptyState, header, row, rows, section } from "../parts/controls.js";
import { outboxRow } from "../parts/sending.js";

export function outboxPage({ signal }) {
  const list = h("div.stack");
  const draw = redrawing(list, (waiting, results) => [
    rows(waiting.map(outboxRow)) ||
      emptyState("check", "Everything has arrived", "No photo or correction is waiting on this device."),
    results.length > 0 && section("Recent results", rows(results.map(resultRow))),
  ]);
  function show() {
    const results = outbox().filter((entry) => isLook(entry) && isDone(entry) && !entry.fields.find);
    draw(
      outbox().filter((entry) => !isDone(entry)),
      results.reverse(),
    );
  }
  watchOutbox(show, signal);
  show();
  const detail = "Kept on this device until coverfinder has them";
  return h("div.stack.narrow", header("Outbox", { parent: "/more", detail }), list);
}

function resultRow({ key, names, job }) {
  const books = new Set(job.results.flatMap(({ matches }) => matches.map(({ book }) => book.id)));
  return row({
    lead: "photos",
    title: names.join(", "),
    detail: count(books.size, "title"),
    target: link(`/identify/${key}`),
  });
}
