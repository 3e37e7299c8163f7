// Scanning a place photo after photo, without waiting for results. Scanned again, it is a stocktake.

import { get, patch, post, remove } from "../core/api.js";
import { h, redrawing } from "../core/dom.js";
import { discard, isPhotos, outbox, sendPhotos, watchOutbox } from "../core/outbox.js";
import { go, goInstead, link, rewrite } from "../core/router.js";
import { newestOnly, repeat } from "../core/timing.js";
import { byline, count, number } from "../core/words.js";
import { cover } from "../parts/books.js";
import { changeCard, unanswered } from "../parts/changes.js";
import {
  acceptingDrops,
  button,
  buttons,
  emptyState,
  iconButton,
  notice,
  photoButtons,
  progressBar,
  row,
  rows,
  section,
} from "../parts/controls.js";
import { nameSpot, outlineButton } from "../parts/naming.js";
import { choosePlace, isSamePlace, knownPlaceId, placeHeader } from "../parts/places.js";
import { journey, outboxRow } from "../parts/sending.js";
import { confirmSheet } from "../parts/sheets.js";
import { inReadingOrder, shelfView } from "../parts/shelf-view.js";
import { watchUndoing } from "../parts/undoing.js";
import { stillUnseen } from "../parts/unseen.js";
import { localPhoto, storedPhoto } from "../parts/viewer.js";

const NAMED_UNSEEN = 4;
const TIPS = "Fill the frame with one shelf, square on. Let the photos overlap: each book still counts once.";

export async function startScan() {
  const recognise = (close) =>
    rows(
      row({
        lead: "target",
        title: "Recognise it from the photo",
        detail: "Proposes the shelf, or its room",
        target: () => close(true),
      }),
    );
  const place = await choosePlace("Scan a place", { extra: recognise });
  if (place === true) go("/scan", { id: (await post("/api/scans")).id });
  else if (place) go("/scan", { place, place_id: knownPlaceId(place), new: knownPlaceId(place) ? null : 1 });
}

/** Opened by a place's name, it needs no connection: the scan's id is learned when its first photo is recorded. */
export async function scanPage({ query, signal }) {
  let { id, place: name, place_id: placeId } = query;
  const names = new Set(name && [name]); // that the place has had while this page was open
  let scan = null;
  let advice = [];
  const [sending, findings] = [h("div.stack.tight", { role: "status" }), h("div.stack")];
  const shown = () => ({ photo: scan.photos[view.shown().index], viewer: view.shown().viewer });
  const closing = h(
    "div.stack.tight",
    outlineButton(shown, signal),
    button("Discard this scan", discardScan, { variant: "quiet.danger" }),
  );
  const view = shelfView({ before: [sending, findings], after: closing, drawItem });
  const done = button("Finish", finish, { variant: "small" });
  const top = h("div");
  const drawTop = redrawing(top, (title) => placeHeader(title, { actions: done }));

  const isSameId = (a, b) => a != null && String(a) === String(b);
  const isOurs = ({ place, place_id: at, scan: into }) =>
    place ? isSameId(at, placeId) || [...names].some((known) => isSamePlace(place, known)) : isSameId(into, id);
  const mine = () => outbox().filter((entry) => isPhotos(entry) && isOurs(entry.fields));
  const drawSending = redrawing(sending, (progress, refused, notes) => [
    progress && progressBar(...progress),
    rows(
      mine()
        .filter((entry) => refused.includes(entry.key))
        .map(outboxRow),
    ),
    notes.map((text) => notice("warn", text)),
  ]);
  const drawFindings = redrawing(findings, (known, changes, unseen, busy) => {
    if (!known?.photos.length && !known?.waiting) return !busy && emptyState("scan", "Take the first photo", TIPS);
    if (!known.place) return proposalCard(known.proposal, setPlace);
    return [figures(known), stocktake(known, changes, unseen, busy)];
  });

  function show() {
    const pending = mine().filter((entry) => !entry.error);
    const [label, share] = pending.length ? journey(pending.find((entry) => !entry.jobId) ?? pending[0]) : [];
    const counting = scan?.place && scan.waiting > 0 && ["Counting the books"];
    const progress = label ? [`${count(pending.length, "photo")} to go. ${label}`, share] : counting;
    drawTop(scan?.place?.name ?? name ?? "New scan");
    drawSending(
      progress,
      mine()
        .filter((entry) => entry.error)
        .map((entry) => entry.key),
      advice,
    );
    drawFindings(scan, unanswered(scan?.changes ?? []), stillUnseen(scan?.unseen ?? []), Boolean(progress));
    if (!progress && !scan?.photos.length) view.update([], []);
    closing.hidden = !scan?.photos.length;
    closing.firstChild.hidden = done.hidden = !scan?.place;
  }

  async function fetchScan() {
    const isOfPlace = ({ place }) => (placeId ? isSameId(place?.id, placeId) : isSamePlace(place?.name, name));
    id ??= (await get("/api/scans", { open: true })).scans.find(isOfPlace)?.id;
    return id && get(`/api/scans/${id}`);
  }

  const load = newestOnly(fetchScan, (fresh) => {
    if (!fresh || signal.aborted) return;
    const grown = fresh.photos.length > (scan?.photos.length ?? 0);
    scan = fresh;
    [name, placeId] = [scan.place?.name, scan.place?.id];
    if (name) names.add(name);
    rewrite("/scan", { id, place: name, place_id: placeId });
    const items = scan.photos.flatMap(outlinesOf);
    if (scan.photos.length)
      view.update(
        scan.photos.map((photo, index) =>
          storedPhoto(
            photo,
            items.filter((item) => item.photo === index),
          ),
        ),
        items,
      );
    if (grown) view.turnTo(scan.photos.length - 1);
    show();
  });
  const reload = () => load().catch(() => {}); // the banner reports a lost connection, and the next turn tries again

  async function add(files) {
    const where = name ? { place: name, place_id: placeId, new_place: "new" in query } : { scan: id };
    for (const file of files) await sendPhotos([file], where);
    const preview = !scan?.photos.length && (await localPhoto(files[0], signal));
    if (preview && !scan?.photos.length) view.update([{ ...preview, outlines: [], working: true }], []);
  }

  async function setPlace(place) {
    if (!place) return;
    await patch(`/api/scans/${id}`, { place });
    await load();
  }

  /** Undoing its only photo takes the scan with it, and a place that it had made. */
  function startAfresh(error) {
    if (error.status !== 404) return;
    if (name) goInstead("/scan", { place: name });
    else goInstead("/places");
  }

  async function finish() {
    if (mine().some((entry) => !entry.error)) return goInstead("/places"); // it closes by itself after its last photo
    const { place, doubts, changes, unseen } = await post(`/api/scans/${id}/finish`);
    if (doubts) goInstead("/review", { place: place.id });
    else if (unseen.length || changes.some((change) => change.kind !== "new" || change.other_place))
      goInstead("/changes", { place: place.id });
    else goInstead(`/places/${place.id}`);
  }

  async function discardScan() {
    const consequence =
      "Whatever only its photos showed is taken back, with your answers. Books that you have typed or worked on stay.";
    if (!(await confirmSheet("Discard this scan?", consequence, "Discard", () => remove(`/api/scans/${id}`)))) return;
    await Promise.all(mine().map(discard));
    goInstead("/places");
  }

  watchOutbox(async (entry) => {
    const { fields, job } = entry;
    if (job?.outcome?.scan_id && isOurs(fields)) {
      id = job.outcome.scan_id;
      advice = job.results.map((result) => result.advice ?? result.error?.message).filter(Boolean);
    }
    if (job?.outcome || "reply" in entry) await reload();
    show();
  }, signal);
  watchUndoing(() => load().catch(startAfresh), signal);
  await load().catch((error) => (name && error.passing ? null : Promise.reject(error)));
  show();
  repeat(signal, () => (scan?.place && scan.waiting ? 400 : 3000), reload); // other phones may add to it too
  return acceptingDrops(h("div.stack.scan", top, view.element, h("div.dock", photoButtons(add))), add);
}

function outlinesOf({ outlines }, photo) {
  return inReadingOrder(outlines).map(({ spot_id: spotId, corners, state, title, book, row: shelf }, index) => ({
    id: `${photo} ${spotId}`,
    photo,
    spotId,
    book,
    corners,
    mark: index + 1,
    group: `Row ${shelf}`,
    tone: state === "named" ? "sure" : "doubt",
    label: title || "Unread book",
  }));
}

function drawItem({ spotId, book, label, tone }) {
  const correct = async () => nameSpot(await get(`/api/spots/${spotId}`));
  const trail = iconButton("edit", `${tone === "sure" ? "Correct" : "Name"} ${label}`, correct);
  return { lead: cover(book), title: label, detail: tone === "doubt" ? "To check" : byline(book?.authors), trail };
}

function figures({ id, books, doubts, photos }) {
  const figure = (value, label) => [h("strong", number(value)), h("small", label)];
  return h(
    "div.stack.tight",
    h(
      "div.card.figures",
      h("div", figure(books, "named")),
      h("div", figure(doubts, "to check")),
      h("div", figure(photos.length, photos.length === 1 ? "photo" : "photos")),
    ),
    doubts > 0 && button(`Review ${count(doubts, "book")}`, link("/review", { scan: id }), { symbol: "review" }),
  );
}

function stocktake({ first, doubts }, changes, unseen, busy) {
  const news = changes.filter((change) => !first || change.kind !== "new" || change.other_place);
  const isQuiet = !first && !busy && !changes.length && !unseen.length && !doubts;
  return [
    (news.length > 0 || isQuiet) &&
      section("What has changed", news.map(changeCard), isQuiet && notice("good", "Nothing is new, missing or moved.")),
    !busy && unseen.length > 0 && unseenRow(unseen),
  ];
}

/** Only a row while the scan goes on, since its next photo may show them. */
function unseenRow(unseen) {
  const titles = unseen.slice(0, NAMED_UNSEEN).map(({ book }) => book.title);
  const more = unseen.length > titles.length ? ` and ${number(unseen.length - titles.length)} more` : "";
  return rows(
    row({
      lead: "repeat",
      title: `${count(unseen.length, "book")} not seen yet`,
      detail: [titles.join(", ") + more, "Take more photos, or say whether they have gone"],
      target: link("/changes", { place: unseen[0].place.id }),
    }),
  );
}

function proposalCard(proposal, setPlace) {
  if (!proposal) return null;
  const { place, room } = proposal;
  const choose = (value) => async () => setPlace(await choosePlace("Which place is this?", { value }));
  if (place) {
    const answers = buttons(
      button("Yes, that one", () => setPlace(place.name), { variant: "primary" }),
      button("Another place", choose("")),
    );
    return h("div.card.stack.tight", h("small", "This looks like"), h("h2", place.name), answers);
  }
  const answers = buttons(button("Name it", choose(room ? `${room} / ` : ""), { variant: "primary" }));
  return h(
    "div.card.stack.tight",
    h("small", "This looks like"),
    h("h2", room ? `A new shelf, perhaps in ${room}` : "A new shelf"),
    answers,
  );
}
