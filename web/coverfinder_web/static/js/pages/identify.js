// The result of a photo that records nothing: its books, whether they are owned, or where one book is.

import { get } from "../core/api.js";
import { asset, fill, h, redrawing } from "../core/dom.js";
import { filesOf, isDone, outbox, retry, sendPhotos, watchOutbox } from "../core/outbox.js";
import { go, goInstead, link } from "../core/router.js";
import { byline, count } from "../core/words.js";
import { addBookSheet, cover, ownership } from "../parts/books.js";
import {
  button,
  emptyState,
  header,
  iconButton,
  notice,
  photoButtons,
  progressBar,
  row,
  rows,
} from "../parts/controls.js";
import { choosePlace } from "../parts/places.js";
import { journey } from "../parts/sending.js";
import { inReadingOrder, shelfView } from "../parts/shelf-view.js";
import { attempt } from "../parts/toasts.js";
import { localPhoto } from "../parts/viewer.js";

const EVIDENCE = { cover: "By its cover", spine: "By its spine", barcode: "By its barcode" };
const TONES = { good: "sure", warn: "doubt", bad: "gone" };
const POINTED_AT = {
  recognised: ["good", "Here it is."],
  look: ["good", "Here it is, going by its appearance."],
  vacated: ["bad", "It stood here last time, and has gone."],
  spot: ["warn", "It could not be made out, but this is where it stood last time."],
};

/** Send photos and open their result. `question` is the result page's query: `{ own }` or `{ title }`. */
export async function identify(files, fields = {}, question = {}, open = go) {
  const { key } = await sendPhotos(files, fields);
  open(`/identify/${key}`, question);
}

export async function identifyPage({ key, query, signal }) {
  const entry = outbox().find((other) => other.key === key);
  const files = entry && (await filesOf(entry));
  if (!files) {
    const gone = emptyState(
      "camera",
      "This result is no longer kept",
      "Only the last few are.",
      button("Take another photo", link("/")),
    );
    return h("div.stack", header("Photo", { parent: "/" }), gone);
  }
  const previews = files.map(() => null);
  const status = h("div.stack.tight", { role: "status" });
  const actions = h("div.stack.tight");
  const view = shelfView({ before: status, after: actions, drawItem });
  const drawStatus = redrawing(status, (progress, notes) => [
    progress && progressBar(...progress),
    notes.map(([tone, text]) => (tone ? notice(tone, text, text === entry.error && retryButton) : h("h2", text))),
  ]);
  const retryButton = button("Retry", () => retry(entry), { variant: "small" });
  const again = photoButtons((next) => identify(next, { find: entry.fields.find }, query, goInstead), "Take another");
  let answers; // to "do I own this?"

  function show() {
    const results = entry.job?.results ?? [];
    const found = entry.fields.find
      ? pointers(entry, query.title)
      : query.own
        ? (answers ?? [])
        : results.flatMap(findings);
    const items = files.flatMap((_, photo) =>
      inReadingOrder(found.filter((one) => one.photo === photo)).map((one, index) => ({
        ...one,
        id: `${photo} ${one.corners}`,
        mark: entry.fields.find ? null : index + 1,
      })),
    );
    const working = !isDone(entry) && !entry.error;
    const photos = previews.map((preview, index) => {
      const outlines = items.filter((item) => item.photo === index);
      const { width, height } = results[index]?.width ? results[index] : (preview ?? { width: 4, height: 3 });
      const src = preview?.src ?? (results[index]?.width && `/api/jobs/${entry.jobId}/photos/${index}`);
      return { src: src || asset("blank.svg"), width, height, outlines, working };
    });
    view.update(photos, entry.fields.find ? [] : items);
    drawStatus(working && journey(entry), notes(entry, items, query, answers));
    if (working) fill(actions);
    else if (!actions.contains(again))
      fill(actions, again, isDone(entry) && items.length > 0 && !query.own && !entry.fields.find && recordRow(files));
    return items;
  }

  async function changed(other) {
    if (other !== entry) return;
    if (query.own && isDone(entry)) answers ??= await attempt(() => ownedIn(entry));
    const [first] = show();
    if (entry.fields.find && first && !view.element.querySelector(".highlighting")) view.select(first.id);
  }

  await Promise.all(files.map(async (file, index) => (previews[index] = await localPhoto(file, signal))));
  watchOutbox(changed, signal);
  await changed(entry);
  const title = entry.fields.find ? "Find it now" : query.own ? "Do I own this?" : "In this photo";
  return h("div.stack", header(title, { parent: "/", detail: query.title }), view.element);
}

function findings({ matches, unknown }, photo) {
  return [
    ...matches.map(({ book, by, corners, row, position }) => ({
      photo,
      row,
      position,
      corners,
      tone: "sure",
      label: book.title,
      book,
      note: EVIDENCE[by],
    })),
    ...unknown.map(({ corners, text, title, authors, isbn, candidates, row, position }) => ({
      photo,
      row,
      position,
      corners,
      tone: "doubt",
      label: title || (isbn && `ISBN ${isbn}`) || text || "Unread book",
      draft: { title: title ?? text, authors, isbn },
      note: candidates[0]?.score >= 0.5 ? `Perhaps ${candidates[0].book.title}` : "Not recognised",
    })),
  ];
}

function pointers({ job }, label) {
  const readable = (job?.results ?? []).flatMap((result, photo) => (result.error ? [] : photo));
  return (job?.outcome?.photos ?? []).flatMap(({ outlines }, index) =>
    outlines.map(({ corners, how }) => ({
      photo: readable[index],
      corners,
      how,
      label,
      tone: TONES[POINTED_AT[how][0]],
    })),
  );
}

async function ownedIn({ jobId }) {
  const { answers } = await get(`/api/jobs/${jobId}/owned`);
  return answers.map((answer) => ({
    photo: answer.photo,
    corners: answer.corners,
    tone: answer.verdict === "yes" ? "sure" : "doubt",
    label: ownership(answer).title,
    answer,
  }));
}

function drawItem({ book, draft, label, note, answer }) {
  if (answer) return ownership(answer);
  const trail = book
    ? iconButton("next", `Open ${label}`, link(`/books/${book.id}`))
    : iconButton("plus", `Add ${label} to the library`, () => addBookSheet(draft));
  return { lead: cover(book), title: label, detail: [byline((book ?? draft).authors), note], trail };
}

/** `[tone, text]` for each thing to say above the list. No tone makes it a heading. */
function notes(entry, items, query, answers) {
  if (entry.error) return [["bad", entry.error]];
  if (!isDone(entry)) return [];
  const { results, outcome } = entry.job;
  const advice = [...new Set(results.map((result) => result.advice).filter(Boolean))].map((text) => ["warn", text]);
  const failures = results.filter((result) => result.error).map(({ error }) => ["bad", error.message]);
  if (entry.fields.find) {
    const shelf = outcome.photos.find((photo) => photo.place)?.place.name;
    const absent = ["warn", `It was not found in this photo${shelf ? ` of ${shelf}` : ""}.`];
    return items.length ? [POINTED_AT[items[0].how]] : [absent, ...advice, ...failures];
  }
  if (query.own)
    return [...(answers?.length === 0 ? [[null, "No book or barcode found"]] : []), ...advice, ...failures];
  const inPhoto = (tone) =>
    results.map((_, photo) => items.filter((item) => item.photo === photo && item.tone === tone).length);
  const tally = (tone) =>
    entry.fields.together ? Math.max(...inPhoto(tone)) : inPhoto(tone).reduce((a, b) => a + b, 0);
  const [known, others] = [tally("sure"), tally("doubt")];
  const heading = known
    ? `${count(known, "book")} found${others ? `, ${others} unknown` : ""}`
    : others
      ? `${count(others, "book")} not yet recognised`
      : "No books found";
  return [[null, `${heading}${results.length > 1 ? ` in ${results.length} photos` : ""}`], ...advice, ...failures];
}

function recordRow(files) {
  async function target() {
    const place = await choosePlace("Where do these books stand?");
    if (!place) return;
    for (const file of files) await sendPhotos([file], { place });
    go("/scan", { place });
  }
  return rows(
    row({
      lead: "pin",
      title: "Record these at a place",
      detail: "Adds the new books, and remembers where each stands",
      target,
    }),
  );
}
