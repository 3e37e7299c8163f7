// Records that look like one book: merge them, or say that they differ.

import { get, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { link, refresh } from "../core/router.js";
import { byline, count, dotted, volumeOf } from "../core/words.js";
import { cover, whereabouts } from "../parts/books.js";
import { button, buttons, emptyState, form, header, rows, submitButton } from "../parts/controls.js";

const REASONS = {
  same_name: "The same title and author",
  no_author: "The same title, and one has no author",
  misread: "One looks like a misreading",
};

export async function duplicatesPage() {
  const { total, groups } = await get("/api/duplicates");
  const none = emptyState(
    "check",
    "No duplicates",
    "No two records look like one book.",
    button("Library", link("/library")),
  );
  const detail = total > 0 && `${count(total, "possible duplicate")}. Choose whose details to keep.`;
  return h("div.stack.narrow", header("Duplicates", { parent: "/library", detail }), total ? groups.map(group) : none);
}

function group({ books, reason }) {
  const ids = books.map((book) => book.id);
  const choices = books.map((book, at) =>
    h(
      "label.row",
      cover(book),
      h(
        "span.row-text",
        h("strong", book.title),
        h("small", dotted(volumeOf(book), byline(book.authors), book.year, book.isbn)),
        h("small", dotted(whereabouts(book.copies), book.unchecked && "Unchecked")),
      ),
      h("input", { type: "radio", name: "into", value: book.id, checked: at === 0 }),
    ),
  );
  const element = form(
    ({ into }) => post("/api/books/merge", { ids, into: Number(into) }).then(refresh),
    h("h2.group", REASONS[reason]),
    rows(choices),
    buttons(
      button("Different books", () => post("/api/duplicates/apart", { ids }).then(refresh)),
      submitButton("Merge"),
    ),
  );
  element.classList.add("tight");
  return element;
}
