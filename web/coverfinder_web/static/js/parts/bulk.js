// What can be done to several books at once.

import { post } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { byline, count, dotted, splitAuthors } from "../core/words.js";
import { authorsField, cover } from "./books.js";
import { button, field, row, rows } from "./controls.js";
import { choosePlace } from "./places.js";
import { confirmSheet, formSheet } from "./sheets.js";
import { toast } from "./toasts.js";

const idsOf = (books) => books.map((book) => book.id);

export function editionFields({ series, publisher, year, tags } = {}) {
  return [
    field("Series", "series", { value: series }),
    h(
      "div.line",
      field("Publisher", "publisher", { value: publisher }),
      field("Year", "year", { value: year, type: "number" }),
    ),
    field("Tags", "tags", { value: tags?.join(", "), hint: "Separate them with commas." }),
  ];
}

/** An empty field gives null, or an empty list. */
export function readEditionFields({ series, publisher, year, tags }) {
  return {
    series: series.trim() || null,
    publisher: publisher.trim() || null,
    year: year ? Number(year) : null,
    tags: tags
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean),
  };
}

/** Resolves to a place's name, to null for no place, or to undefined when dismissed. */
export function chooseDestination(title) {
  return choosePlace(title, {
    extra: (close) => rows(row({ lead: "close", title: "No place", target: () => close(null) })),
  });
}

export function deleteBooks(books) {
  const what = books.length === 1 ? books[0].title : count(books.length, "book");
  const consequence = "Covers, copies and loans go too. This cannot be undone.";
  return confirmSheet(`Delete ${what}?`, consequence, "Delete", async () => {
    await post("/api/books/delete", { ids: idsOf(books) });
    toast(`Deleted ${what}`);
  });
}

async function move(books, fromPlace) {
  const place = await chooseDestination(`Move ${count(books.length, "book")} to`);
  if (place === undefined) return false;
  await post("/api/books/move", { ids: idsOf(books), place, from_place: fromPlace || undefined });
  toast(place ? `Moved to ${place}` : "They now have no place");
  return true;
}

function edit(books) {
  const fields = [h("p.muted", "What you leave empty stays as it is."), authorsField(), editionFields()];
  return formSheet(`Edit ${count(books.length, "book")}`, fields, "Save", async (values) => {
    const typed = { authors: splitAuthors(values.authors), ...readEditionFields(values) };
    const changes = Object.fromEntries(
      Object.entries(typed).filter(([, value]) => value !== null && value.length !== 0),
    );
    if (!Object.keys(changes).length) throw new Error("Fill in at least one field.");
    await post("/api/books/edit", { ids: idsOf(books), changes });
    toast(`Changed ${count(books.length, "book")}`);
  });
}

function merge(books) {
  const kept = books.find((book) => !book.provisional) ?? books[0];
  const choices = books.map((book) =>
    h(
      "label.row",
      cover(book),
      h("span.row-text", h("strong", book.title), h("small", dotted(byline(book.authors), book.isbn))),
      h("input", { type: "radio", name: "into", value: book.id, checked: book === kept }),
    ),
  );
  const fields = [
    h("p.muted", "They become one book, with all their covers and places. Whose details should it keep?"),
    rows(choices),
  ];
  return formSheet(`Merge ${count(books.length, "book")}`, fields, "Merge", async ({ into }) => {
    const { title } = await post("/api/books/merge", { ids: idsOf(books), into: Number(into) });
    toast(`Merged into ${title}`);
  });
}

/** `update(books)` tells it what is picked. `fromPlace()` limits a move to the copies that stand there. */
export function bulkBar({ pickPage, fromPlace, ondone }) {
  const element = h("div.dock.bulk");
  function update(books) {
    const action = (label, symbol, run, least = 1) =>
      button(label, async () => (await run(books)) && ondone(), {
        variant: "small",
        symbol,
        disabled: books.length < least,
      });
    fill(
      element,
      h(
        "div.line.apart",
        h("strong", { role: "status" }, `${count(books.length, "book")} selected`),
        button("Select this page", pickPage, { variant: "quiet.small" }),
      ),
      h(
        "div.buttons",
        action("Move", "pin", () => move(books, fromPlace())),
        action("Edit", "edit", edit),
        action("Merge", "merge", merge, 2),
        action("Delete", "trash", deleteBooks),
      ),
    );
  }
  return { element, update };
}
