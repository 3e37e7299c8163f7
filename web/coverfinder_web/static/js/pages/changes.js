// Every missing, moved, returned or unseen book that waits for an answer.

import { get } from "../core/api.js";
import { h, redrawing } from "../core/dom.js";
import { watchOutbox } from "../core/outbox.js";
import { newestOnly } from "../core/timing.js";
import { changeCard, unanswered } from "../parts/changes.js";
import { emptyState, header } from "../parts/controls.js";
import { longList } from "../parts/long-list.js";
import { stillUnseen, unseenSections } from "../parts/unseen.js";

export async function changesPage({ query, signal }) {
  const load = () => get("/api/changes", { place: query.place });
  let { changes, unseen } = await load();
  const [list, rest] = [h("div.stack.tight"), h("div.stack")];
  const draw = longList(list, (open) => open.map(changeCard));
  const drawRest = redrawing(rest, (books, isEmpty) =>
    isEmpty
      ? emptyState("review", "Nothing to confirm", "Scan a place again to see what has gone or moved.")
      : unseenSections(books),
  );
  function show() {
    [changes, unseen] = [unanswered(changes), stillUnseen(unseen)];
    list.hidden = !changes.length;
    draw(changes);
    drawRest(unseen, !changes.length && !unseen.length);
  }
  // One answer can settle or raise another question.
  const reload = newestOnly(load, (fresh) => {
    ({ changes, unseen } = fresh);
    show();
  });
  watchOutbox((entry) => ("reply" in entry || entry.error ? reload().catch(show) : show()), signal);
  show();
  return h(
    "div.stack.narrow",
    header("Stocktake", { parent: "/review", detail: "Nothing changes until you confirm it" }),
    list,
    rest,
  );
}
