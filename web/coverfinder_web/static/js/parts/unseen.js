// The books that a place's latest scan has neither seen nor found missing, to be answered together or one by one.

import { h } from "../core/dom.js";
import { outbox, sendCorrection } from "../core/outbox.js";
import { link } from "../core/router.js";
import { ago, byline, count } from "../core/words.js";
import { cover } from "./books.js";
import { button, buttons, iconButton, row, tag } from "./controls.js";
import { longList } from "./long-list.js";
import { sheet } from "./sheets.js";
import { sightingViewer } from "./viewer.js";

const answerPath = ({ scan_id: scanId }) => `/api/scans/${scanId}/unseen`;

/** Without those whose answer is still on its way. */
export function stillUnseen(unseen) {
  const sent = outbox().filter((entry) => !entry.error && entry.body?.copy_ids);
  const isSent = (one) =>
    sent.some(({ path, body }) => path === answerPath(one) && body.copy_ids.includes(one.copy_id));
  return unseen.filter((one) => !isSent(one));
}

/** A section for each place. */
export function unseenSections(unseen) {
  const scanIds = [...new Set(unseen.map((one) => one.scan_id))];
  return scanIds.map((scanId) => unseenSection(unseen.filter((one) => one.scan_id === scanId)));
}

function unseenSection(books) {
  const list = h("div.stack.tight");
  longList(list, (shown) => shown.map(unseenCard))(books);
  return h(
    "section.stack.tight.unseen",
    h("h2", `${count(books.length, "book")} not seen at ${books[0].place.name}`),
    h("p.muted", `${books.length === 1 ? "It" : "They"} may have gone, or been hidden or out of the picture.`),
    books.length > 1 &&
      buttons(answerButton("All are still there", books, false), answerButton("All have gone", books, true)),
    list,
  );
}

function answerButton(label, books, gone) {
  const body = { copy_ids: books.map((one) => one.copy_id), gone };
  const about = books.length === 1 ? books[0].book.title : count(books.length, "book");
  const send = () => sendCorrection("POST", answerPath(books[0]), body, `${about}: ${label}`);
  return button(label, send, { variant: "small" });
}

function unseenCard(one) {
  const { book, before } = one;
  const show = () => sheet(`${book.title}, ${ago(before.photo.taken_at)}`, () => sightingViewer(before, book.title));
  return h(
    "div.card.change",
    { "data-kind": "unseen" },
    row({
      lead: cover(book),
      title: book.title,
      detail: before ? byline(book.authors) : "Put here by hand",
      trail: tag("Not seen", "warn"),
      target: link(`/books/${book.id}`),
    }),
    buttons(
      answerButton("It has gone", [one], true),
      answerButton("Still there", [one], false),
      before && iconButton("photos", `Show where ${book.title} stood`, show),
    ),
  );
}
