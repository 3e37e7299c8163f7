// Saying that a spot is the same book as its neighbour: it was counted twice, or outlined in two pieces.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { byline } from "../core/words.js";
import { button, row, rows } from "./controls.js";
import { sheet } from "./sheets.js";

const titleOf = ({ book, reading }) => book?.title ?? (reading.title || reading.text || "Unread book");

/** `answer(body, label)` gets `{ as_spot_id }`, which is PUT to the spot's path followed by `/same`. */
export function sameBookButton(spot, answer, attributes = {}) {
  async function choose() {
    const { neighbours } = await get(`/api/spots/${spot.id}/neighbours`);
    const chosen = await sheet("The same book as", (close) => [
      h(
        "p.muted",
        neighbours.length ? "The two will count as one book, with one copy." : "No other book stands at this place.",
      ),
      rows(neighbours.map((other) => neighbourRow(other, () => close(other)))),
    ]);
    if (chosen) await answer({ as_spot_id: chosen.id }, `Same book as ${titleOf(chosen)}`);
  }
  return button("Same as its neighbour", choose, { symbol: "repeat", ...attributes });
}

function neighbourRow(spot, target) {
  return row({
    lead: h("img.neighbour", { src: `/api/crops/${spot.reading.sighting_id}`, alt: "" }),
    title: titleOf(spot),
    detail: spot.book ? byline(spot.book.authors) : "To check",
    target,
  });
}
