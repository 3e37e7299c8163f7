// Photos and corrections on their way to the server. They are stored in the browser first, and tried until they
// arrive, so that neither a reload nor lost Wi-Fi loses one. The server does no harm when one arrives twice.

import { connection, get, multipart, request, sentence } from "./api.js";
import { deleteEntry, newKey, readEntries, readFiles, writeEntry, writeEntryWithFiles } from "./storage.js";
import { sleep } from "./timing.js";

const RETRY_MS = 2000;
const JOB_RETRY_MS = 15_000; // since its photos are sent and read again
const KEPT_SEEN_RESULTS = 10;

/**
 * Oldest first. Each has a `key`, an `error` if it was refused, and is `unstored` while only this page holds it.
 * Photos: `{ fields, names, question, jobId, job, share, seen }`. Corrections: `{ method, path, body, label }`.
 */
let entries = [];
const heldFiles = new Map(); // this page's own photos, in case the browser's storage is full, off or cleared
const events = new EventTarget();

export const isPhotos = (entry) => "fields" in entry;
export const isDone = (entry) => entry.job?.state === "done";
/** It records nothing, so its result exists only here: it is kept until it has been seen, and for a while after. */
export const isQuestion = (entry) => isPhotos(entry) && !entry.fields.place && !entry.fields.scan;
export const isUnsent = (entry) => !entry.error && !entry.jobId;
export const isUnseen = (entry) => isResult(entry) && !entry.seen;
const isResult = (entry) => isQuestion(entry) && Boolean(isDone(entry) || entry.error);
const isRunning = (entry) => entry.jobId && !entry.error && !isDone(entry);

export const outbox = () => entries;

export async function filesOf({ key }) {
  const held = heldFiles.get(key);
  return (await readFiles(key).catch((error) => held ?? Promise.reject(error))) ?? held;
}

/** `listener` gets the entry that changed. */
export function watchOutbox(listener, signal) {
  events.addEventListener("change", ({ detail }) => listener(detail), { signal });
}

export async function startOutbox() {
  await takeUpStored();
  addEventListener("beforeunload", (event) => {
    if (entries.some((entry) => entry.unstored && isUnsent(entry))) event.preventDefault();
  });
  work(() => entries.find((entry) => isPhotos(entry) && isUnsent(entry)), upload);
  work(() => entries.find((entry) => !isPhotos(entry) && isUnsent(entry)), correct);
  // Jobs end in order, so following the oldest is enough, apart from the photo that someone is waiting for.
  work(() => entries.find((entry) => isRunning(entry) && !isQuestion(entry)), follow);
  work(() => entries.findLast((entry) => isRunning(entry) && isQuestion(entry)), follow);
}

async function takeUpStored() {
  try {
    const stored = (await readEntries()).filter(({ key }) => !entries.some((entry) => entry.key === key));
    entries = [...stored, ...entries];
    stored.forEach(announce);
  } catch {
    setTimeout(takeUpStored, RETRY_MS);
  }
}

/** For a browser that has been locked out: no answer of the library's stays, and nothing unsent or unseen is lost. */
export async function forgetResults() {
  for (const entry of (await readEntries()).filter((one) => one.job)) {
    await (entry.seen && isDone(entry) ? deleteEntry(entry.key) : writeEntry({ ...entry, job: null, answers: null }));
  }
}

/** `question` is what the result's page is to answer, if the photos record nothing. */
export function sendPhotos(files, fields = {}, question = {}) {
  const entry = { key: newKey(), fields, question, names: files.map((file) => file.name) };
  heldFiles.set(entry.key, files);
  entries
    .filter((old) => isResult(old) && old.seen)
    .slice(0, -KEPT_SEEN_RESULTS)
    .forEach(discard);
  return add(entry);
}

/** The entry gains a `reply` when the server has taken it. `label` names it, should it be refused. */
export const sendCorrection = (method, path, body, label) => add({ key: newKey(), method, path, body, label });

async function add(entry) {
  await store(entry);
  entries.push(entry);
  announce(entry);
  return entry;
}

async function store(entry) {
  const stored = { ...entry, unstored: false };
  try {
    await (isPhotos(entry) ? writeEntryWithFiles(stored, heldFiles.get(entry.key)) : writeEntry(stored));
    entry.unstored = false;
  } catch {
    entry.unstored = true;
  }
}

export function retry(entry) {
  return update(entry, { error: null, jobId: null, job: null, share: 0, seen: false });
}

export async function discard(entry) {
  entries = entries.filter((other) => other !== entry);
  heldFiles.delete(entry.key);
  announce(entry);
  await deleteStored(entry.key);
}

/** Until it works: an old correction that came back with the next start would overrule newer ones. */
const deleteStored = (key) => deleteEntry(key).catch(() => setTimeout(deleteStored, RETRY_MS, key));

function announce(entry) {
  events.dispatchEvent(new CustomEvent("change", { detail: entry }));
}

export async function update(entry, changes) {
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
        if (entry.unstored && entries.includes(entry)) await store(entry);
        announce(Object.assign(entry, { delay: error.message, share: 0 }));
        await (error.status === 401 ? next(connection, "reached") : sleep(Math.max(RETRY_MS, error.retryAfterMs ?? 0)));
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
  if (job.state === "failed" && job.worth_retrying) {
    announce(Object.assign(entry, { delay: sentence(job.error.message) }));
    await sleep(JOB_RETRY_MS);
    return retry(entry);
  }
  announce(Object.assign(entry, { job, delay: null }));
  if (job.state === "failed") await update(entry, { error: sentence(job.error.message) });
  else if (job.state === "done") await (isQuestion(entry) ? update(entry, {}) : discard(entry));
  else await sleep(isQuestion(entry) ? 150 : 400);
}

async function correct(entry) {
  entry.reply = await request(entry.method, entry.path, entry.body);
  await discard(entry);
}
