// The two ways to real titles and authors: the reference on this machine, or Open Library's search.

import { get, post, put, remove, sentence } from "../core/api.js";
import { h, redrawing } from "../core/dom.js";
import { link, refresh } from "../core/router.js";
import { repeat } from "../core/timing.js";
import { count, day, dotted } from "../core/words.js";
import { button, buttons, header, notice, progressBar, row, rows, section, tick } from "../parts/controls.js";
import { confirmSheet } from "../parts/sheets.js";
import { attempt } from "../parts/toasts.js";

const TITLE = "Real titles and authors";

function size(bytes) {
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : ["MB", 1e6];
  return `${(bytes / scale).toFixed(bytes / scale < 10 ? 1 : 0)} ${unit}`;
}

const isUnderWay = ({ job }) => Boolean(job) && job.state !== "failed";

export const referenceRow = (detail = "From Open Library, for books on no list") =>
  row({ lead: "book", title: TITLE, detail, target: link("/reference") });

/** For the first page of an empty library: both ways until the owner has answered, or else how the download goes. */
export async function referenceOffer() {
  const state = await get("/api/reference");
  if (isUnderWay(state)) return rows(referenceRow("The reference is on its way. You can scan meanwhile"));
  if (!state.offer) return null;
  async function decline() {
    await remove("/api/reference/offer");
    refresh();
  }
  return section(
    "Get real titles and authors?",
    h("p.muted", "Open Library’s list of books mends what is read on a spine. Nothing is sent until you choose."),
    rows(
      row({
        lead: "download",
        title: "Keep its list on this machine",
        detail: `Downloads about ${size(state.size.download_bytes)}, once. Sends nothing about your books`,
        target: link("/reference"),
      }),
      row({
        lead: "globe",
        title: "Ask it for each book",
        detail: "No download. Sends it the text of your spines, and never a photo",
        target: link("/reference"),
      }),
      row({ lead: "close", title: "Neither", detail: "You can still choose later, under More", target: decline }),
    ),
  );
}

export async function referencePage({ signal }) {
  let [state, openLibrary] = await Promise.all([get("/api/reference"), get("/api/open-library")]);
  let { editions } = state;
  const [held, progress, controls] = [h("div.stack.tight"), h("div"), h("div.stack.tight")];
  const [drawHeld, drawControls] = [redrawing(held, heldRows), redrawing(controls, controlsFor)];
  const drawProgress = redrawing(progress, (job) => job && progressBar(...jobProgress(job)));

  function draw() {
    const running = isUnderWay(state);
    const problem = state.job?.error?.message ?? state.damage;
    drawHeld(state.built, state.size_bytes, problem, running);
    drawProgress(running && state.job);
    drawControls(running, editions, !running && state.downloaded_bytes, Boolean(state.built), Boolean(state.damage));
  }
  async function load() {
    state = await get("/api/reference");
    draw();
  }
  const then = (action) => () => action().then(load);

  function controlsFor(running, withEditions, downloaded, built, damaged) {
    const stop = then(() => remove("/api/reference/download"));
    if (running) return buttons(button("Stop", stop));
    const { download_bytes: download, disk_bytes: disk } = withEditions ? state.size_with_editions : state.size;
    const more = size(state.size_with_editions.download_bytes - state.size.download_bytes);
    function onchange({ target }) {
      editions = target.checked;
      draw();
      controls.querySelector("[name=editions]").focus();
    }
    const label = downloaded ? "Carry on" : `${built ? "Update" : "Download"} (about ${size(download)})`;
    const start = then(() => post("/api/reference/download", { editions }));
    const forget = then(() =>
      confirmSheet("Remove the reference?", "Books that were named from it stay.", "Remove", () =>
        remove("/api/reference"),
      ),
    );
    return [
      rows(
        tick(
          "With editions",
          { name: "editions", checked: withEditions, onchange },
          `Adds ISBNs and translated titles, for ${more} more`,
        ),
      ),
      h(
        "small",
        downloaded ? `${size(downloaded)} of about ${size(download)} have come. ` : "",
        `Needs about ${size(disk)} of disk while it is built; ${size(state.free_bytes)} are free. `,
        "Open Library sees this machine’s internet address, and nothing about your books.",
      ),
      buttons(
        button(label, start, { variant: built ? "plain" : "primary", symbol: "download" }),
        Boolean(built || damaged || downloaded) && button("Remove", forget, { variant: "danger" }),
      ),
    ];
  }

  async function switchSearch({ target }) {
    const reply = await attempt(() => put("/api/open-library", { enabled: target.checked }));
    target.checked = reply ? reply.enabled : !target.checked;
  }
  const searchSwitch = tick(
    "Use Open Library",
    { role: "switch", name: "open_library", checked: openLibrary.enabled, onchange: switchSearch },
    "Without a reference, names about a book a second in the background. Also finds covers",
  );

  draw();
  repeat(
    signal,
    () => 1000,
    () => isUnderWay(state) && load().catch(() => {}),
  );
  return h(
    "div.stack.narrow",
    header(TITLE, { parent: "/more", detail: "For books that are on no list of yours" }),
    section("On this machine", held, progress, controls),
    section("Or ask for each book", rows(searchSwitch, h("div.row", h("small", openLibrary.sends)))),
  );
}

function heldRows(built, bytes, problem, running) {
  const about = running
    ? "It carries on if you leave this page, and you can scan meanwhile."
    : "The reference is Open Library’s list of books. It names a shelf at once, and needs no connection.";
  const detail = built && [
    built.isbns > 0 && dotted(count(built.isbns, "ISBN"), count(built.translations, "translated title")),
    dotted(size(bytes), built.dumped_on ? `as of ${day(built.dumped_on)}` : `made on ${day(built.built_at)}`),
  ];
  return [
    problem && notice("bad", sentence(problem)),
    built ? rows(row({ lead: "check", title: count(built.works, "work"), detail })) : h("p.muted", about),
  ];
}

function jobProgress({ state, stalled, progress: { stage, done, total } }) {
  if (stalled) return ["Waiting for a worker to start"];
  if (state === "queued") return ["Waiting for a crawl to end"];
  if (!total || stage.startsWith("Waiting")) return [stage];
  const how = stage === "Downloading" ? `${size(done)} of ${size(total)}` : `${Math.floor((100 * done) / total)}%`;
  return [`${stage}, ${how}`, done / total];
}
