// The one queue of doubts from all scans, a card at a time, by touch or by keyboard.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { discard, outbox, watchOutbox } from "../core/outbox.js";
import { link } from "../core/router.js";
import { sleep } from "../core/timing.js";
import { count } from "../core/words.js";
import { acceptSheet } from "../parts/accepting.js";
import { unanswered } from "../parts/changes.js";
import { button, emptyState, header, row, rows } from "../parts/controls.js";
import { cropUrl, isOpenLibraryOn, namingCard, sendAnswer, spotPath } from "../parts/naming.js";
import { recount } from "../parts/tabs.js";
import { attempt, toast } from "../parts/toasts.js";
import { undo as undoEntry, watchUndoing } from "../parts/undoing.js";

const BATCH = 40;

export async function reviewPage({ query, signal }) {
  const scope = { place: query.place && Number(query.place), scan: query.scan && Number(query.scan) };
  const [summary, card] = [h("span", { role: "status" }), h("div.stack")];
  const answered = new Set(); // ids of spots, which a reply that was already under way may still list
  const actions = []; // made on this page: { spot, entry } for an answer, { undoId } for accept-all
  const skipped = [];
  let [queue, left, acceptable] = [[], 0, 0];

  const entryIdOf = ({ entry, undoId }) => entry?.reply?.undo_id ?? undoId;
  const lastAction = () => actions.findLast((action) => !action.undone);
  const isAnswered = (spot) =>
    answered.has(spot.id) || outbox().some((entry) => !entry.error && entry.path === spotPath(spot));

  async function load() {
    const reply = await get("/api/review", { ...scope, limit: BATCH, after: skipped.at(-1)?.id });
    const [settled, open] = [true, false].map((wanted) => reply.doubts.filter((spot) => isAnswered(spot) === wanted));
    queue = [...queue, ...open.filter(({ id }) => ![...queue, ...skipped].some((spot) => spot.id === id))];
    left = reply.total - settled.length;
    acceptable = reply.acceptable - settled.filter((spot) => spot.suggestion).length;
    for (const spot of open) new Image().src = cropUrl(spot); // so that the review goes on without Wi-Fi
  }

  async function advance() {
    if (!queue.length && left > skipped.length) await attempt(load);
    show();
  }

  async function decide(spot, answer, label) {
    if (answered.has(spot.id)) return;
    answered.add(spot.id);
    queue = queue.filter((other) => other !== spot);
    left -= 1;
    acceptable -= spot.suggestion ? 1 : 0;
    toast(answer.not_a_book ? label : `Saved: ${label}`, { action: { label: "Undo", run: undo } });
    actions.push({ spot, entry: await sendAnswer(spot, answer, label) });
    await advance();
  }

  /** Only what was done on this page. Anything older is under History, where it can be seen first. */
  async function undo() {
    const action = lastAction();
    if (!action) return;
    const { entry } = action;
    while (entry && !entry.reply && !entry.error && !outbox().some((waiting) => waiting.method && waiting.delay))
      await sleep(50);
    action.undone = true; // even if it is refused, so that the next tap reaches the one before
    if (entryIdOf(action)) return undoEntry(entryIdOf(action)).finally(show);
    if (!entry || entry.reply) {
      toast("That answer changed nothing, since another device had given it first.");
      return show();
    }
    await discard(entry);
    toast(`Undone: ${entry.label}`);
    await askAgain(action.spot);
  }

  async function askAgain(spot) {
    answered.delete(spot.id);
    queue = [spot, ...queue.filter(({ id }) => id !== spot.id)];
    left += 1;
    await load().catch(() => {}); // exact counts can wait for the connection
    recount();
    show();
  }

  async function follow({ id, undone }) {
    const action = actions.find((own) => entryIdOf(own) === id);
    if (action) action.undone = undone;
    if (action?.spot && undone) return askAgain(action.spot);
    answered.clear();
    queue = [];
    skipped.length = 0;
    await load();
    recount();
    show();
  }

  async function acceptAll() {
    if (outbox().some((entry) => entry.method === "PUT" && !entry.error))
      throw new Error("Your last answers are still on their way.");
    const reply = await acceptSheet(scope);
    if (!reply) return;
    actions.push({ undoId: reply.undo_id });
    queue = [];
    skipped.length = 0;
    await load();
    recount();
    show();
  }

  async function skip() {
    skipped.push(queue.shift());
    await advance();
  }

  function again() {
    queue = skipped.splice(0);
    show();
  }

  function show() {
    const [spot] = queue;
    const hadFocus = card.contains(document.activeElement);
    summary.textContent = left ? `${count(left, "book")} to check` : "";
    const undoButton = button("Undo", undo, {
      variant: "quiet.small",
      symbol: "undo",
      "data-key": "u",
      disabled: !lastAction(),
    });
    if (!spot) fill(card, ending(!undoButton.disabled && undoButton));
    else {
      const skipButton = button("Skip", skip, { variant: "quiet.small", symbol: "next", "data-key": "arrowright" });
      fill(
        card,
        h(
          "div.card.stack.tight",
          h("h2.group", spot.place.name),
          namingCard(spot, (...answer) => decide(spot, ...answer), { openLibrary }),
        ),
        h("div.line.apart", undoButton, skipButton),
        acceptable > 0 &&
          rows(
            row({
              lead: "check",
              title: `Accept ${acceptable === 1 ? "the suggestion" : `all ${count(acceptable, "suggestion")}`}`,
              detail: "Untick any that are wrong first",
              trail: h("kbd", "A"),
              target: acceptAll,
              "data-key": "a",
            }),
          ),
        h(
          "p.keys.muted",
          [
            ["Enter", "first choice"],
            ["→", "skip"],
            ["U", "undo"],
            ["P", "photo"],
          ].map(([key, use]) => h("span", h("kbd", key), ` ${use}`)),
        ),
      );
    }
    if (hadFocus) card.focus({ preventScroll: true });
  }

  function ending(undoButton) {
    if (skipped.length) {
      const retake = button("Go through them again", again, { variant: "primary" });
      return emptyState(
        "review",
        `${count(skipped.length, "book")} skipped`,
        "They stay in the queue.",
        retake,
        undoButton,
      );
    }
    if (left > 0) {
      return emptyState(
        "alert",
        "The rest could not be loaded",
        "Your answers are kept.",
        button("Try again", advance),
      );
    }
    const next = query.scan
      ? button("Back to the scan", link("/scan", { id: query.scan }), { variant: "primary" })
      : button("Go to the library", link("/library"));
    return emptyState(
      "review",
      "All books are named",
      "When a scan is unsure of a book, it asks here.",
      next,
      undoButton,
    );
  }

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog")) return;
    if (event.key === "Enter" && event.target.closest("a, button")) return;
    const key = event.key === "Enter" ? "1" : event.key.toLowerCase();
    const control = [...card.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
    if (!control) return;
    event.preventDefault();
    control.click();
  }

  const [openLibrary, { changes }] = await Promise.all([
    isOpenLibraryOn(),
    get("/api/changes", { place: scope.place }),
    load(),
  ]);
  card.tabIndex = -1;
  watchUndoing((entry) => attempt(() => follow(entry)), signal);
  addEventListener("keydown", onkeydown, { signal });
  watchOutbox((entry) => {
    const refused = actions.find((action) => action.entry === entry && entry.error);
    if (refused) answered.delete(refused.spot.id);
    if (refused || (entry.job?.outcome && !queue.length)) attempt(() => load().then(show));
  }, signal);
  show();
  const waiting = unanswered(changes).length;
  const stocktake =
    waiting > 0 &&
    rows(
      row({
        lead: "repeat",
        title: `${count(waiting, "change")} to confirm`,
        detail: "Missing, moved or returned books",
        target: link("/changes"),
      }),
    );
  return h(
    "div.stack.narrow.review",
    header("Review", { parent: (query.scan || query.place) && "/review", detail: summary }),
    stocktake,
    card,
  );
}
