// The doubts of all scans, each shelf's spines in a column, by touch or by keyboard.

import { get, post } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { discard, outbox, sendCorrection, watchOutbox } from "../core/outbox.js";
import { link } from "../core/router.js";
import { sleep } from "../core/timing.js";
import { count, number } from "../core/words.js";
import { stocktakeRow } from "../parts/changes.js";
import { button, emptyState, header, row, rows } from "../parts/controls.js";
import { isOpenLibraryOn, sendAnswer } from "../parts/naming.js";
import { keyHelp, listenToKeys } from "../parts/review-keys.js";
import { spineLine } from "../parts/spine-line.js";
import { recount } from "../parts/tabs.js";
import { attempt, toast } from "../parts/toasts.js";
import { undo as undoEntry, watchUndoing } from "../parts/undoing.js";

const BATCH = 100;
const ACCEPT = "/api/review/accept";

const isWaiting = (line) => !line.answer && !line.later;

/** The spots whose answers have not reached the server yet. */
const unsentIds = () =>
  outbox()
    .filter((entry) => entry.path && !entry.error)
    .flatMap(({ path, body }) => body?.spot_ids ?? Number(/^\/api\/spots\/(\d+)/.exec(path)?.[1]));

export async function reviewPage({ query, signal }) {
  const scope = { place: query.place && Number(query.place), scan: query.scan && Number(query.scan) };
  const [summary, top, column, foot] = [h("span", { role: "status" }), h("div.stack"), h("div.stack"), h("div.stack")];
  const shelves = new Map(); // by place: { lines, list, action }
  const actions = []; // made on this page: { lines, before, after, entry }, or { undoId } for accepting everything
  let [unloaded, sureUnloaded, lastId, current] = [0, 0, 0, null];

  const lines = () => [...shelves.values()].flatMap((shelf) => shelf.lines);
  const entryIdOf = ({ entry, undoId }) => entry?.reply?.undo_id ?? undoId;
  const lastAction = () => actions.findLast((action) => !action.undone);

  async function load({ afresh = false } = {}) {
    const unsent = unsentIds();
    const reply = await get("/api/review", { ...scope, limit: BATCH, after: afresh ? 0 : lastId });
    if (afresh) {
      shelves.clear();
      fill(column);
      [lastId, current] = [0, null];
    }
    const fresh = reply.doubts.filter(({ id }) => id > lastId);
    for (const spot of fresh.filter(({ id }) => !unsent.includes(id))) addLine(spot, reply.words[spot.id]);
    lastId = fresh.at(-1)?.id ?? lastId;
    const counted = lines().filter((line) => !line.answer || unsent.includes(line.spot.id));
    const isLast = reply.doubts.length < BATCH;
    unloaded = isLast ? 0 : Math.max(0, reply.total - counted.length);
    sureUnloaded = isLast ? 0 : Math.max(0, reply.acceptable - counted.filter(({ spot }) => spot.sure).length);
    show();
  }

  function addLine(spot, words) {
    if (!shelves.has(spot.place.id)) {
      const shelf = { lines: [], list: h("ul.card.rows.column"), action: h("div.stack.accepting") };
      shelves.set(spot.place.id, shelf);
      column.append(h("section.stack.tight", h("h2", spot.place.name), shelf.list, shelf.action));
    }
    const shelf = shelves.get(spot.place.id);
    const line = spineLine(spot, words, { decide, onopen: setCurrent, onlater, openLibrary });
    const next = shelf.lines.find((other) => other.spot.row > spot.row);
    shelf.lines.splice(next ? shelf.lines.indexOf(next) : shelf.lines.length, 0, line);
    shelf.list.insertBefore(line.element, next?.element ?? null);
  }

  function setCurrent(line) {
    if (current !== line) current?.close();
    current?.element.removeAttribute("aria-current");
    current = line;
    line?.element.setAttribute("aria-current", "true");
  }

  function onlater(line) {
    line.later = true;
    line.close();
    moveOn();
  }

  function moveOn() {
    const all = lines();
    if (!current || !isWaiting(current)) setCurrent([...all.slice(all.indexOf(current) + 1), ...all].find(isWaiting));
    if (!current && unloaded) attempt(load);
    show();
  }

  function mark(marked, answers) {
    marked.forEach((line, at) => {
      line.answer = answers[at];
      line.close();
    });
  }

  async function record(marked, after, words, send) {
    const action = { lines: marked, before: marked.map((line) => line.answer), after };
    mark(marked, after);
    toast(words, { action: { label: "Undo", run: undo } });
    actions.push(action);
    moveOn();
    action.entry = await send();
  }

  function decide(line, choice) {
    const label = choice.book?.title ?? choice.label;
    return record([line], [choice], choice.book ? `Saved: ${label}` : label, () =>
      sendAnswer(line.spot, choice.body, label),
    );
  }

  function accept(chosen) {
    const [body, label] = [{ spot_ids: chosen.map(({ spot }) => spot.id) }, `Accepted ${count(chosen.length, "book")}`];
    const proposed = chosen.map((line) => line.proposed);
    return record(chosen, proposed, label, () => sendCorrection("POST", ACCEPT, body, label));
  }

  async function acceptEverySure() {
    if (unsentIds().some(Boolean)) throw new Error("Your last answers are still on their way.");
    actions.push({ undoId: (await post(ACCEPT, scope)).undo_id });
    await load({ afresh: true });
    recount();
  }

  /** Only what was done on this page. Anything older is under History, where it can be seen first. */
  async function undo() {
    const action = lastAction();
    if (!action) return;
    action.undone = true; // even if it is refused, so that the next tap reaches the one before
    const isOnItsWay = () => !action.entry?.reply && !action.entry?.error;
    const isHeldUp = () => action.entry && outbox().some((waiting) => waiting.method && waiting.delay);
    while (action.lines && isOnItsWay() && !isHeldUp()) await sleep(50);
    if (entryIdOf(action)) return undoEntry(entryIdOf(action)).finally(show);
    if (!action.entry || action.entry.reply) {
      toast("That answer changed nothing, since it had been given already.");
      return show();
    }
    await discard(action.entry);
    toast(`Undone: ${action.entry.label}`);
    turn(action, true);
  }

  function turn(action, undone) {
    action.undone = undone;
    mark(action.lines, undone ? action.before : action.after);
    if (undone) setCurrent(action.lines[0]);
    moveOn();
    if (undone) current?.element.scrollIntoView({ block: "nearest" });
    recount();
  }

  async function follow({ id, undone }) {
    const action = actions.find((own) => entryIdOf(own) === id);
    if (action?.lines?.every((line) => line.element.isConnected)) return turn(action, undone);
    if (action) action.undone = undone;
    await load({ afresh: true });
    recount();
  }

  function acceptButton({ lines: own }) {
    const proposed = own.filter((line) => isWaiting(line) && line.proposed);
    const sure = proposed.filter(({ spot }) => spot.sure);
    if (sure.length) {
      const label = [`Accept ${number(sure.length)} sure `, h("kbd", "A")];
      return button(label, () => accept(sure), { variant: "primary", symbol: "check", "data-key": "a" });
    }
    return proposed.length > 1 && button(`These ${number(proposed.length)} are right too`, () => accept(proposed));
  }

  function show() {
    const open = lines().filter((line) => !line.answer);
    const [left, sure] = [open.length + unloaded, open.filter(({ spot }) => spot.sure).length + sureUnloaded];
    if (!current) setCurrent(open.find(isWaiting));
    summary.textContent = left ? `${count(left, "book")} to check` : "";
    undoButton.hidden = !lastAction();
    column.hidden = !left;
    for (const shelf of shelves.values()) fill(shelf.action, acceptButton(shelf));
    const everything = { lead: "check", detail: "On every shelf. The rest stay here.", target: acceptEverySure };
    const isLong = shelves.size > 1 || unloaded > 0;
    fill(top, isLong && sure > 0 && rows(row({ title: `Accept all ${count(sure, "sure book")}`, ...everything })));
    fill(foot, left ? [unloaded > 0 && button(`Show more (${number(unloaded)})`, () => load()), keyHelp()] : ending());
  }

  function ending() {
    const next = query.scan
      ? button("Back to the scan", link("/scan", { id: query.scan }), { variant: "primary" })
      : button("Go to the library", link("/library"));
    return emptyState("review", "All books are named", "When a scan is unsure of a book, it asks here.", next);
  }

  const undoButton = button("Undo", undo, { variant: "quiet.small", symbol: "undo" });
  const [openLibrary, stocktake] = await Promise.all([isOpenLibraryOn(), get("/api/changes", { place: scope.place })]);
  await load();
  listenToKeys({ lines, current: () => current, setCurrent, undo }, signal);
  watchUndoing((entry) => attempt(() => follow(entry)), signal);
  watchOutbox((entry) => {
    const refused = actions.find((action) => action.entry === entry && entry.error && !action.undone);
    if (refused) turn(refused, true);
    else if (entry.job?.outcome && !unloaded) attempt(load);
  }, signal);
  return h(
    "div.stack.review",
    header("Review", { parent: (query.scan || query.place) && "/review", detail: summary, actions: undoButton }),
    stocktakeRow(stocktake, scope.place),
    top,
    column,
    foot,
  );
}
