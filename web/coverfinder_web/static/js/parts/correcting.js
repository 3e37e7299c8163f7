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
  let [completed, looked] = [[], []];

  const title = wordPicker("Title", "title", start.title, words, (at) => changed(authors, at));
  const authors = wordPicker("Author", "authors", joinAuthors(start.authors), words, (at) => changed(title, at));
  const isUntouched = () => title.input.value === start.title && authors.input.value === joinAuthors(start.authors);
  const complete = newestOnly(
    () => completions(title.input.value, authors.input.value),
    (found) => {
      completed = found;
      showOffers();
    },
  );
  const typed = debounced(complete, TYPING_PAUSE_MS);

  /** A word is the title's or the author's, so a tap moves it. */
  function changed(otherField, added) {
    otherField.drop(added);
    typed();
  }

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
  const swapButton = button("Swap", swap, { symbol: "swap", "data-key": "x" });
  // Completions come below Save, so that it does not move under the finger when they arrive.
  const element = form(
    save,
    title.element,
    authors.element,
    h(
      "div.stack.tight",
      other.coverTick,
      h("div.line", swapButton, button("Later", later, { "data-key": "l" }), submitButton("Save")),
      offers,
      buttons(other.buttons),
    ),
  );
  element.classList.add("corrector");
  element.addEventListener("keydown", onkeydown);
  showOffers();
  complete();
  if (openLibrary)
    lookUp(reading, element).then((found) => {
      looked = found;
      showOffers();
    });
  return element;
}
