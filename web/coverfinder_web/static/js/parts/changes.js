// What a stocktake found, each with the answers that settle it.

import { h } from "../core/dom.js";
import { outbox, sendCorrection } from "../core/outbox.js";
import { link } from "../core/router.js";
import { ago, count } from "../core/words.js";
import { cover } from "./books.js";
import { button, buttons, iconButton, row, rows, tag } from "./controls.js";
import { sheet } from "./sheets.js";
import { stillUnseen } from "./unseen.js";
import { sightingViewer } from "./viewer.js";

function wording({ kind, place, other_place: other, lent_to: borrower }) {
  switch (kind) {
    case "missing":
      return {
        badge: tag("Missing", "bad"),
        detail: `It stood at ${place.name}`,
        confirm: "It has gone",
        dismiss: "Still there",
      };
    case "moved":
      return {
        badge: tag("Moved?", "warn"),
        detail: `Seen at ${place.name}, recorded at ${other?.name ?? "another place"}`,
        confirm: "It moved",
        dismiss: "A second copy",
      };
    case "returned":
      return {
        badge: tag("Back?", "warn"),
        detail: `Seen at ${place.name}, lent to ${borrower}`,
        confirm: "It is back",
        dismiss: "A second copy",
      };
    default:
      if (!other) return { badge: tag("New", "good") };
      return {
        badge: tag("Moved here?", "warn"),
        detail: `Seen at ${place.name}. A copy is recorded at ${other.name}`,
        confirm: "That copy moved here",
        dismiss: "A second copy",
      };
  }
}

const answerPath = (change, answer) => `/api/changes/${change.id}/${answer}`;

/** Without those whose answer is still on its way. */
export function unanswered(changes) {
  const sent = outbox()
    .filter((entry) => !entry.error)
    .map((entry) => entry.path);
  return changes.filter(
    (change) => !["confirm", "dismiss"].some((answer) => sent.includes(answerPath(change, answer))),
  );
}

/** The way to the stocktake's questions, if `waiting` of them do. */
export const stocktakeLink = (waiting, place) =>
  waiting > 0 &&
  row({
    lead: "repeat",
    title: `${count(waiting, "change")} to confirm`,
    detail: "Missing, moved, returned or not seen",
    target: link("/changes", { place }),
  });

/** The same as a card, from the reply of `/api/changes`. */
export const stocktakeRow = ({ changes, unseen }, place) =>
  rows(stocktakeLink(unanswered(changes).length + stillUnseen(unseen).length, place));

export function changeCard(change) {
  const { badge, detail, ...answers } = wording(change);
  const { book, before, after } = change;
  const answer = (name) =>
    answers[name] &&
    button(
      answers[name],
      () => sendCorrection("POST", answerPath(change, name), {}, `${book.title}: ${answers[name]}`),
      {
        variant: name === "confirm" && answers.dismiss ? "small.primary" : "small",
      },
    );
  const evidence = (before || after) && iconButton("photos", `Show ${book.title} in the photos`, () => compare(change));
  return h(
    "div.card.change",
    { "data-kind": change.kind },
    row({ lead: cover(book), title: book.title, detail, trail: badge, target: link(`/books/${book.id}`) }),
    answers.confirm && buttons(answer("confirm"), answer("dismiss"), evidence),
  );
}

function compare({ kind, book, before, after }) {
  const view = (name, sighting, tone) =>
    sighting &&
    h(
      "figure.stack.tight",
      h("figcaption.muted", `${name}, ${ago(sighting.photo.taken_at)}`),
      sightingViewer(sighting, book.title, tone),
    );
  return sheet(book.title, () => [
    view("Before", before, "sure"),
    view("After", after, kind === "missing" ? "gone" : "sure"),
  ]);
}
