// Ways to add books: a list, cover pictures, typing, a scan or a source.

import { multipart } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { link } from "../core/router.js";
import { count } from "../core/words.js";
import { addBookSheet } from "../parts/books.js";
import {
  acceptingDrops,
  button,
  buttons,
  filePicker,
  header,
  notice,
  PICTURES,
  row,
  rows,
  tick,
} from "../parts/controls.js";
import { outcomeOf, uploadShowing } from "../parts/sending.js";
import { formSheet } from "../parts/sheets.js";
import { startScan } from "./scan.js";

const COVERS_A_JOB = 200;

export function addPage() {
  const [progress, report] = [h("div.stack"), h("div.stack.tight", { role: "status" })];
  const run = async (path, body) => outcomeOf(await uploadShowing(progress, path, body), progress);

  /** A failure stays on the page, since its message may say how to mend the file. */
  const reporting =
    (add) =>
    async (...given) => {
      fill(report);
      try {
        fill(report, await add(...given));
      } catch (error) {
        fill(report, notice("bad", error.message));
      }
    };

  const addCovers = reporting(async (files) => {
    const outcomes = [];
    for (let start = 0; start < files.length; start += COVERS_A_JOB) {
      outcomes.push(await run("/api/covers", multipart("cover", files.slice(start, start + COVERS_A_JOB))));
    }
    const [added, attached, known] = ["new", "attached", "known"].map((name) =>
      outcomes.reduce((sum, outcome) => sum + outcome[name], 0),
    );
    const failed = outcomes.flatMap((outcome) => outcome.failed);
    const parts = [
      attached && `${count(attached, "cover")} given to books that you had.`,
      known && `${count(known, "cover")} already known.`,
      failed.length && `${count(failed.length, "file")} could not be used.`,
    ];
    return summary(`${count(added, "book")} added`, parts.filter(Boolean).join(" "), failed);
  });

  const importList = reporting(async ([file], askAnyway = false) => {
    const preview = await uploadShowing(progress, "/api/imports/preview", multipart("list", [file]));
    const owned = preview.ask || askAnyway ? await askShelves(preview) : null;
    if (owned === undefined) return null;
    const outcome = await run("/api/imports", multipart("list", [file], { shelves: owned && JSON.stringify(owned) }));
    const problems = outcome.problems.map(({ line, message }) => `Line ${line}: ${message}`);
    const again = preview.shelves.length > 0 && button("Choose other shelves", () => importList([file], true));
    return summary(`${count(outcome.added, "book")} added`, outcome.text, problems, again);
  });

  const page = h(
    "div.stack.narrow",
    header("Add books", { parent: "/library" }),
    progress,
    report,
    rows(
      row({ lead: "scan", title: "Scan a place", detail: "Spines, covers and barcodes are read", target: startScan }),
      filePicker({ name: "list" }, importList, (open) =>
        row({
          lead: "list",
          title: "Import a list",
          detail: "From Goodreads, LibraryThing, StoryGraph, Calibre or Libib, or plain titles or ISBNs",
          target: open,
        }),
      ),
      filePicker({ accept: PICTURES, multiple: true, name: "covers" }, addCovers, (open) =>
        row({
          lead: "photos",
          title: "Add cover pictures",
          detail: "A file named after a known title or ISBN joins that book",
          target: open,
        }),
      ),
      row({ lead: "edit", title: "Type a book", detail: "A title or an ISBN is enough", target: () => addBookSheet() }),
      row({
        lead: "folder",
        title: "Connect a source",
        detail: "A folder, Calibre or an OPDS feed, checked every night",
        target: link("/sources"),
      }),
    ),
  );
  return acceptingDrops(page, (files) =>
    (files.length > 1 || files[0].type.startsWith("image/") ? addCovers : importList)(files),
  );
}

/** Resolves to the names of the owned shelves, or to undefined. */
async function askShelves({ format, rows: rowCount, shelves }) {
  const fields = [
    h("p.muted", `This ${format} export has ${count(rowCount, "row")}. Only books on the ticked shelves are added.`),
    rows(
      shelves.map(({ name, rows: books, owned }, index) =>
        tick(name, { name: `shelf-${index}`, checked: owned }, count(books, "book")),
      ),
    ),
  ];
  let owned;
  await formSheet("Which shelves do you own?", fields, "Import", (ticks) => {
    owned = shelves.filter((_, index) => ticks[`shelf-${index}`]).map(({ name }) => name);
  });
  return owned;
}

function summary(title, text, problems, further) {
  return h(
    "div.card.stack.tight",
    h("h2", title),
    text && h("p.muted", text),
    problems.length > 0 &&
      h(
        "details",
        { open: problems.length <= 5 },
        h("summary", `${count(problems.length, "thing")} to look at`),
        h(
          "ul.problems",
          problems.map((problem) => h("li", problem)),
        ),
      ),
    buttons(button("See the library", link("/library", { sort: "added" }), { variant: "primary" }), further),
  );
}
