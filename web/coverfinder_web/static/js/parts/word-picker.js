// A text field over the words of a reading. A tap puts a word in, at its place in the reading, or takes it out.

import { h } from "../core/dom.js";
import { iconButton } from "./controls.js";

const plain = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}&+#]/gu, "");
const wordsOf = (text) => text.split(/\s+/).filter(Boolean);

/** For each word of the text, which of `words` it is, or -1. A repeated word takes the next one after its neighbour. */
function placesIn(words, text) {
  const places = [];
  for (const word of wordsOf(text)) {
    const free = words.flatMap((other, at) => (plain(other) === plain(word) && !places.includes(at) ? at : []));
    places.push(free.find((at) => at > (places.at(-1) ?? -1)) ?? free[0] ?? -1);
  }
  return places;
}

/** `onchange(at)` gets the place among `words` of the one that a tap has added, if any. */
export function wordPicker(label, name, value, words, onchange) {
  const input = h("input", { name, value, "aria-label": label, placeholder: label, autocomplete: "off" });
  input.autocapitalize = "words";
  input.addEventListener("input", () => {
    mark();
    onchange();
  });
  const chips = words.map((word, at) =>
    h("button.word", { type: "button", tabindex: -1, onclick: () => toggle(at) }, word),
  );

  function mark() {
    const places = placesIn(words, input.value);
    chips.forEach((chip, at) => (chip.ariaPressed = places.includes(at)));
  }

  function set(text) {
    input.value = text.replace(/[:;,]$/, "").replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
    mark();
  }

  function drop(at) {
    const places = placesIn(words, input.value);
    if (places.includes(at))
      set(
        wordsOf(input.value)
          .filter((_, own) => places[own] !== at)
          .join(" "),
      );
  }

  function toggle(at) {
    const [held, places] = [wordsOf(input.value), placesIn(words, input.value)];
    if (places.includes(at)) {
      drop(at);
      return onchange();
    }
    const next = places.findIndex((place) => place > at);
    held.splice(next < 0 ? held.length : next, 0, words[at]);
    set(held.join(" "));
    onchange(at);
  }

  function empty() {
    set("");
    onchange();
  }

  mark();
  const clear = iconButton("close", `Clear the ${label.toLowerCase()}`, empty, { tabindex: -1 });
  const element = h(
    "div.word-picker",
    h("div.clearable", input, clear),
    chips.length > 0 && h("div.words", { role: "group", "aria-label": `Words for the ${label.toLowerCase()}` }, chips),
  );
  return { element, input, set, drop };
}
