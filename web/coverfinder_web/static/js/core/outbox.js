// Photos and corrections on their way to the server. They are stored in the browser first, and tried until they
// arrive, so that neither a reload nor lost Wi-Fi loses one. The server does no harm when one arrives twice.

import { connection, get, multipart, request, sentence } from "./api.js";
import { deleteEntry, readEntries, readFiles, writeEntry, writeEntryWithFiles } from "./storage.js";
import { sleep } from "./timing.js";

const RETRY_MS = 2000;
const KEPT_LOOKS = 3;

/**
 * Oldest first. Each has a `key`, and an `error` if it was refused.
 * Photos: `{ fields, names, jobId, job, share }`. Corrections: `{ method, path, body, label }`.
 */
let entries = [];
const unstoredFiles = new Map(); // where the browser's storage is full or switched off
const events = new EventTarget();

export const isPhotos = (entry) => "fields" in entry;
export const isDone = (entry) => entry.job?.state === "done";
/** Identifying records nothing. It is kept for a while after it is done, so that its result survives a reload. */
export const isLook = (entry) => isPhotos(entry) && !entry.fields.place && !entry.fields.scan;
export const isUnsent = (entry) => !entry.error && !entry.jobId;

export const outbox = () => entries;
export const filesOf = async (entry) => unstoredFiles.get(entry.key) ?? (await readFiles(entry.key));

/** `listener` gets the entry that changed. */
export function watchOutbox(listener, signal) {
  events.addEventListener("change", ({ detail }) => listener(detail), { signal });
}

export async function startOutbox() {
  entries = await readEntries().catch(() => []);
  addEventListener("beforeunload", (event) => {
    if (entries.some((entry) => entry.unstored && isUnsent(entry))) event.preventDefault();
  });
  work(() => entries.find((entry) => isPhotos(entry) && isUnsent(entry)), upload);
  work(() => entries.find((entry) => !isPhotos(entry) && isUnsent(entry)), correct);
  // Jobs end in order, so following the oldest is enough, apart from the photo that someone is waiting for.
  work(() => entries.find((entry) => isRunning(entry) && !isLook(entry)), follow);
  work(() => entries.findLast((entry) => isRunning(entry) && isLook(entry)), follow);
}

export async function sendPhotos(files, fields = {}) {
  const entry = { key: newKey(), fields, names: files.map((file) => file.name) };
  try {
    await writeEntryWithFiles(entry, files);
  } catch {
    entry.unstored = true;
    unstoredFiles.set(entry.key, files);
  }
  entries.push(entry);
  entries
    .filter((old) => isLook(old) && (isDone(old) || old.error))
    .slice(0, -KEPT_LOOKS)
    .forEach(discard);
  announce(entry);
  return entry;
}

/** The entry gains a `reply` when the server has taken it. `label` names it, should it be refused. */
export async function sendCorrection(method, path, body, label) {
  const entry = { key: newKey(), method, path, body, label };
  await writeEntry(entry).catch(() => (entry.unstored = true));
  entries.push(entry);
  announce(entry);
  return entry;
}

export function retry(entry) {
  return update(entry, { error: null, jobId: null, job: null, share: 0 });
}

export async function discard(entry) {
  entries = entries.filter((other) => other !== entry);
  unstoredFiles.delete(entry.key);
  announce(entry);
  if (!entry.unstored) await deleteEntry(entry.key);
}

const isRunning = (entry) => entry.jobId && !entry.error && !isDone(entry);

/** Sorts by age. `crypto.randomUUID` is missing over plain HTTP. */
function newKey() {
  const random = crypto.getRandomValues(new Uint32Array(2)).join("");
  return `${Date.now()}-${String(entries.length).padStart(4, "0")}-${random}`;
}

function announce(entry) {
  events.dispatchEvent(new CustomEvent("change", { detail: entry }));
}

async function update(entry, changes) {
  announce(Object.assign(entry, changes));
  // The stored entry is still there if this fails, and at worst is sent once more.
  if (!entry.unstored && entries.includes(entry)) await writeEntry(entry).catch(() => {});
}

const next = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

/** One lane: take each entry that `pick` offers through `step`. */
async function work(pick, step) {
  for (;;) {
    const entry = pick();
    if (!entry) {
      await next(events, "change");
      continue;
    }
    try {
      await step(entry);
    } catch (error) {
      if (!error.passing) await update(entry, { error: error.message });
      else {
        announce(Object.assign(entry, { delay: error.message, share: 0 }));
        await (error.status === 401 ? next(connection, "reached") : sleep(Math.max(RETRY_MS, error.retryAfterMs)));
      }
    }
  }
}

async function upload(entry) {
  const files = await filesOf(entry);
  if (!files) return discard(entry); // another tab has sent it
  const job = await request("POST", "/api/jobs", multipart("photo", files, { ...entry.fields, key: entry.key }), {
    onprogress: (share) => announce(Object.assign(entry, { share, delay: null })),
  });
  await update(entry, { jobId: job.id, delay: null });
}

async function follow(entry) {
  let job;
  try {
    job = await get(`/api/jobs/${entry.jobId}`);
  } catch (error) {
    if (error.status === 404) return retry(entry); // the server has forgotten it, but the photo is still here
    throw error;
  }
  announce(Object.assign(entry, { job, delay: null }));
  if (job.state === "failed") await update(entry, { error: sentence(job.error.message) });
  else if (job.state === "done") await (isLook(entry) ? update(entry, {}) : discard(entry));
  else await sleep(isLook(entry) ? 150 : 400);
}

async function correct(entry) {
  entry.reply = await request(entry.method, entry.path, entry.body);
  await discard(entry);
}
