// Correcting one spine's proposal where it stands in the column.

import { fill, h } from "../core/dom.js";
import { debounced, newestOnly } from "../core/timing.js";
import { byline, dotted, joinAuthors, splitAuthors } from "../core/words.js";
import { TYPING_PAUSE_MS } from "./books.js";
import { completions, distinct } from "./completions.js";
import { button, buttons, form, row, submitButton } from "./controls.js";
import { choicesFor, draftChoice, lookUp, otherAnswers } from "./naming.js";
import { wordPicker } from "./word-picker.js";

const ISBN = /^(97[89][- ]?)?(\d[- ]?){9}[\dx]$/i;

/** `shown` is the choice that the fields start from. `decide(choice)` gets `{ body, book }`, or `{ body, label }`. */
export function corrector(spot, words, shown, { decide, later, openLibrary }) {
  const { reading } = spot;
  const start = shown?.body.title || shown?.body.book_id ? shown.book : { title: "", authors: reading.authors };
  const offers = h("div.card.rows.offers");
  const extras = h("div.stack.tight");
  let [completed, looked] = [[], []];

  // A word is the title's or the author's, so a tap moves it.
  const title = wordPicker("Title", "title", start.title, words, (at) => (authors.drop(at), typed()));
  const authors = wordPicker("Author", "authors", joinAuthors(start.authors), words, (at) => (title.drop(at), typed()));
  const isUntouched = () => title.input.value === start.title && authors.input.value === joinAuthors(start.authors);
  const complete = newestOnly(
    () => completions(title.input.value, authors.input.value),
    (found) => showOffers((completed = found)),
  );
  const typed = debounced(complete, TYPING_PAUSE_MS);

  function showOffers() {
    const stored = isUntouched() ? choicesFor(spot) : [];
    const all = distinct([...(shown && isUntouched() ? [shown] : []), ...stored, ...looked, ...completed]);
    const others = all.filter((choice) => choice !== shown);
    fill(
      offers,
      others.map((choice, index) =>
        row({
          title: choice.book.title,
          detail: dotted(byline(choice.book.authors), choice.note),
          trail: h("kbd", index + 2),
          target: () => answer(choice),
          "data-key": index + 2,
        }),
      ),
    );
  }

  function swap() {
    const [one, other] = [title.input.value, authors.input.value];
    title.set(other);
    authors.set(one);
    complete();
  }

  function save() {
    if (shown && isUntouched()) return answer(shown);
    const text = title.input.value.trim();
    if (!text) throw new Error("Give a title or an ISBN.");
    const named = { title: text, authors: splitAuthors(authors.input.value), isbn: reading.isbn };
    return answer(draftChoice(ISBN.test(text) ? { isbn: text } : named));
  }

  function onkeydown(event) {
    const stops = [title.input, authors.input, ...offers.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }

  const other = otherAnswers(spot, (body, label) => decide({ body, label }), "quiet.small");
  const answer = (choice) => decide({ ...choice, body: other.withCover(choice.body) });
  const element = form(
    save,
    title.element,
    authors.element,
    offers,
    fill(extras, other.coverTick),
    h(
      "div.stack.tight",
      h("div.line", button("Swap", swap, { symbol: "swap", "data-key": "x" }), submitButton("Save")),
      buttons(other.buttons, button("Later", later, { variant: "quiet.small", "data-key": "l" })),
    ),
  );
  element.classList.add("corrector");
  element.addEventListener("keydown", onkeydown);
  showOffers();
  complete();
  if (openLibrary) lookUp(reading, element).then((found) => showOffers((looked = found)));
  return element;
}
