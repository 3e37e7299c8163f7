// "Do I own this?", from a photo or a typed ISBN.

import { get } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { ownership } from "../parts/books.js";
import { field, form, header, photoButtons, row, rows, section, submitButton } from "../parts/controls.js";
import { isOpenLibraryOn, lookUp } from "../parts/naming.js";
import { downloadAdvice, offlineRow } from "./more.js";
import { identify } from "./identify.js";

export function ownPage() {
  const answer = h("div.stack", { role: "status" });
  async function check({ isbn }) {
    fill(answer);
    const owned = await get("/api/owned", { isbn });
    fill(answer, rows(row(ownership(owned))));
    const shown = answer.firstChild;
    if (owned.title || !(await isOpenLibraryOn()) || !(await lookUp({ isbn }, shown)).length) return;
    const resolved = await get("/api/owned", { isbn });
    if (shown.isConnected) fill(answer, rows(row(ownership(resolved))));
  }
  return h(
    "div.stack.narrow",
    header("Do I own this?", { parent: "/" }),
    h("p.muted", "Photograph a cover, a barcode or a row of spines. Nothing is added to your library."),
    photoButtons((files) => identify(files, {}, { own: 1 })),
    h(
      "div.card.stack.tight",
      form(
        check,
        field("Or type its ISBN", "isbn", { required: true, placeholder: "978…" }),
        submitButton("Check", "plain"),
      ),
    ),
    answer,
    section("Going to a shop?", rows(offlineRow()), downloadAdvice()),
  );
}
