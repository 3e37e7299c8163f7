// Books that fit what is being typed: the library's own first, then the reference's.

import { get } from "../core/api.js";
import { draftChoice, knownChoice } from "./naming.js";

const FROM_LIBRARY = 2;
const IN_ALL = 4;

/** Resolves to choices. They are only an offer, so a failure gives none. */
export async function completions(title, authors) {
  const queries = [...new Set([`${title} ${authors}`.trim(), title.trim()])].filter((q) => q.length > 1);
  for (const q of queries.map((query) => query.slice(0, 120))) {
    const [{ books }, works] = await Promise.all([
      get("/api/books", { q, limit: FROM_LIBRARY }).catch(() => ({ books: [] })),
      get("/api/reference/completions", { q, limit: IN_ALL }).catch(() => []),
    ]);
    const known = books.filter((book) => !book.provisional).map(knownChoice);
    if (known.length || works.length) return [...known, ...works.map((work) => draftChoice(work, work.year))];
  }
  return [];
}

/** Without those that only repeat an earlier one. */
export function distinct(choices) {
  const nameOf = ({ book }) => `${book.title}|${book.authors}`.toLowerCase();
  return choices
    .filter((one, at) => choices.findIndex((other) => nameOf(other) === nameOf(one)) === at)
    .slice(0, IN_ALL);
}
