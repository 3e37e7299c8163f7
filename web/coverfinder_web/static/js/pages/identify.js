// The result of a photo that records nothing: its books, whether they are owned, or where one book is.

import { get, sentence } from "../core/api.js";
import { asset, fill, h, redrawing } from "../core/dom.js";
import { filesOf, isDone, isUnseen, outbox, retry, sendPhotos, update, watchOutbox } from "../core/outbox.js";
import { go, goInstead, link } from "../core/router.js";
import { sleep } from "../core/timing.js";
import { byline, count } from "../core/words.js";
import { resultPath } from "../parts/arrivals.js";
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
import { localPhoto } from "../parts/viewer.js";

const EVIDENCE = { cover: "By its cover", spine: "By its spine", barcode: "By its barcode" };
const TONES = { good: "sure", warn: "doubt", bad: "gone" };
const POINTED_AT = {
  recognised: ["good", "Here it is."],
  look: ["good", "Here it is, going by its appearance."],
  vacated: ["bad", "It stood here last time, and has gone."],
  spot: ["warn", "It could not be made out, but this is where it stood last time."],
};

/** Send photos and open their result. `question` is what that is to answer: `{ own }` or `{ title }`. */
export async function identify(files, fields = {}, question = {}, open = go) {
  open(resultPath(await sendPhotos(files, fields, question)));
}

export async function identifyPage({ key, signal }) {
  const entry = outbox().find((other) => other.key === key);
  const files = entry && (await filesOf(entry));
  if (!files) {
    const gone = emptyState(
      "camera",
      "This result is no longer kept",
      "Only the last few that you have seen are.",
      button("Take another photo", link("/")),
    );
    return h("div.stack", header("Photo", { parent: "/" }), gone);
  }
  const { question = {} } = entry;
  const previews = files.map(() => null);
  const status = h("div.stack.tight", { role: "status" });
  const actions = h("div.stack.tight");
  const view = shelfView({ before: status, after: actions, drawItem });
  const drawStatus = redrawing(status, (progress, notes) => [
    progress && progressBar(...progress),
    notes.map(([tone, text]) => (tone ? notice(tone, text, text === entry.error && retryButton) : h("h2", text))),
  ]);
  const retryButton = button("Retry", () => retry(entry), { variant: "small" });
  const again = photoButtons((next) => identify(next, { find: entry.fields.find }, question, goInstead), "Take another");
  let asking = false;
  let unanswered; // why "do I own this?" has no answer yet

  function show() {
    const results = entry.job?.results ?? [];
    const found = entry.fields.find
      ? pointers(entry, question.title)
      : question.own
        ? ownedItems(entry)
        : results.flatMap(findings);
    const items = files.flatMap((_, photo) =>
      inReadingOrder(found.filter((one) => one.photo === photo)).map((one, index) => ({
        ...one,
        id: `${photo} ${one.corners}`,
        mark: entry.fields.find ? null : index + 1,
      })),
    );
    const working = !entry.error && !(isDone(entry) && (!question.own || entry.answers || unanswered));
    const photos = previews.map((preview, index) => {
      const outlines = items.filter((item) => item.photo === index);
      const { width, height } = results[index]?.width ? results[index] : (preview ?? { width: 4, height: 3 });
      const src = preview?.src ?? (results[index]?.width && `/api/jobs/${entry.jobId}/photos/${index}`);
      return { src: src || asset("blank.svg"), width, height, outlines, working };
    });
    // Views of the same books have a list each. Other photos share one, so that no answer hides behind a thumbnail.
    const listed = entry.fields.together
      ? items
      : items.map((item) => ({ ...item, photo: null, group: `Photo ${item.photo + 1}` }));
    view.update(photos, entry.fields.find ? [] : listed);
    drawStatus(working && journey(entry), notes(entry, items, question, unanswered));
    if (working) fill(actions);
    else if (!actions.contains(again))
      fill(actions, again, isDone(entry) && items.length > 0 && !question.own && !entry.fields.find && recordRow(files));
    return items;
  }

  /** Afresh at each visit, since the library changes. The last answer is kept for when it is out of reach. */
  async function askOwnership() {
    asking = true;
    while (!signal.aborted) {
      try {
        const { answers } = await get(`/api/jobs/${entry.jobId}/owned`);
        unanswered = null;
        return await update(entry, { answers });
      } catch (error) {
        if (error.status === 404) {
          [asking, unanswered] = [false, null];
          return retry(entry); // the server has forgotten the job, but the photos are still here
        }
        unanswered = error.message;
        show();
        if (!error.passing) return;
        await sleep(2000);
      }
    }
  }

  function changed(other) {
    if (other !== entry) return;
    if (question.own && isDone(entry) && !asking) askOwnership();
    if (isUnseen(entry) && (!question.own || entry.answers || entry.error)) update(entry, { seen: true });
    const [first] = show();
    if (entry.fields.find && first && !view.element.querySelector(".highlighting")) view.select(first.id);
  }

  await Promise.all(files.map(async (file, index) => (previews[index] = await localPhoto(file, signal))));
  watchOutbox(changed, signal);
  changed(entry);
  const title = entry.fields.find ? "Find it now" : question.own ? "Do I own this?" : "In this photo";
  return h("div.stack", header(title, { parent: "/", detail: question.title }), view.element);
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

function ownedItems({ answers }) {
  return (answers ?? []).map((answer) => ({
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
function notes(entry, items, question, unanswered) {
  if (entry.error) return [["bad", entry.error]];
  if (!isDone(entry)) return [];
  const { results, outcome } = entry.job;
  const advice = [...new Set(results.map((result) => result.advice).filter(Boolean))].map((text) => ["warn", text]);
  const failures = results.filter((result) => result.error).map(({ error }) => ["bad", sentence(error.message)]);
  if (entry.fields.find) {
    const shelf = outcome.photos.find((photo) => photo.place)?.place.name;
    const absent = ["warn", `It was not found in this photo${shelf ? ` of ${shelf}` : ""}.`];
    return items.length ? [POINTED_AT[items[0].how]] : [absent, ...advice, ...failures];
  }
  if (question.own) {
    const stale = unanswered && ["warn", entry.answers ? `This is the answer from earlier. ${unanswered}` : unanswered];
    const nothing = entry.answers?.length === 0 && [null, "No book or barcode found"];
    return [stale, nothing, ...advice, ...failures].filter(Boolean);
  }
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
