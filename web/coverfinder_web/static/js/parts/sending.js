// Showing how far an upload or a job has come.

import { get, request, sentence } from "../core/api.js";
import { fill, redrawing } from "../core/dom.js";
import { discard, isPhotos, retry } from "../core/outbox.js";
import { sleep } from "../core/timing.js";
import { number } from "../core/words.js";
import { button, iconButton, progressBar, row } from "./controls.js";
import { confirmSheet } from "./sheets.js";
import { offerUndoOfJob } from "./undoing.js";

/** `[label, share]` for a progress bar. */
export function journey(entry) {
  if (entry.delay) return [`Waiting to try again. ${entry.delay}`];
  if (!entry.jobId)
    return entry.share ? [`Sending, ${Math.round(100 * entry.share)}%`, entry.share] : ["Waiting to be sent"];
  return entry.job ? jobProgress(entry.job) : ["Sent"];
}

function jobProgress({ state, stalled, progress: { stage, done, total } }) {
  if (stalled) return ["Waiting for a worker to start"];
  if (state === "queued") return ["Waiting for its turn"];
  return total > 1 ? [`${stage}, ${number(done)} of ${number(total)}`, done / total] : [stage];
}

/** Resolves to a job's outcome, showing its progress in `area` meanwhile. */
export async function outcomeOf(job, area) {
  const draw = redrawing(area, progressBar);
  try {
    while (job.state !== "done") {
      if (job.state === "failed") throw new Error(sentence(job.error.message));
      draw(...jobProgress(job));
      await sleep(250);
      job = await get(job.url).catch((error) => (error.passing ? job : Promise.reject(error)));
    }
    offerUndoOfJob(job);
    return job.outcome;
  } finally {
    fill(area);
  }
}

/** Post a multipart `body` to `path`, showing the upload's progress in `area`. */
export function uploadShowing(area, path, body) {
  const draw = redrawing(area, progressBar);
  const onprogress = (share) => (share < 1 ? draw(`Sending, ${Math.round(100 * share)}%`, share) : draw("Reading"));
  onprogress(0);
  return request("POST", path, body, { onprogress, patienceMs: 120_000 }).finally(() => fill(area));
}

export function outboxRow(entry) {
  const askToDiscard = () =>
    confirmSheet("Discard this?", "It has not been saved anywhere else.", "Discard", () => discard(entry));
  return row({
    lead: entry.error ? "alert" : isPhotos(entry) ? "photos" : "edit",
    title: entry.label ?? entry.fields.place ?? entry.names.join(", "),
    detail: [entry.error ?? journey(entry)[0], entry.unstored && !entry.jobId && "Not stored: keep this page open"],
    trail: [
      entry.error && button("Retry", () => retry(entry), { variant: "small" }),
      (entry.error || !entry.jobId) && iconButton("trash", "Discard", askToDiscard),
    ],
  });
}
