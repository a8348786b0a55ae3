import { loadStore } from "../store/history";
import { blankSession, NEW_TASK, newId } from "../store/records";
import { savedModel } from "../store/settings";
import { abridge } from "../text/format";
import { describe } from "./data";
import { loadPasted } from "./files";
import { createSession, editSession, sessionOf } from "./sessions";
import { record, thread } from "./thread";
import { submit } from "./turns";
import { choosingOwnData, openSession } from "./view";

let starting: Promise<void> | undefined;

/**
 * Turns the form for a new task into a conversation, once however often it is asked meanwhile.
 * If the data cannot be loaded, it rejects and the form stays as it is.
 */
export function startTask(): Promise<void> {
  starting ??= start().finally(() => {
    starting = undefined;
  });
  return starting;
}

async function start(): Promise<void> {
  const blank = blankSession(NEW_TASK);
  if (choosingOwnData.value === NEW_TASK) await loadPasted(NEW_TASK);
  await describe({ sessionId: NEW_TASK, datasetId: (sessionOf(NEW_TASK) ?? blank).datasetId });
  const files = await loadStore("attachments", NEW_TASK);
  const form = sessionOf(NEW_TASK) ?? blank;

  const id = newId();
  const title = abridge(form.objective, 60);
  createSession({ ...form, id, title, model: savedModel.value, updatedAt: Date.now() });
  openSession(id);
  // It is known to be empty, so the first round need not wait for storage while the user types on.
  thread.value = { sessionId: id, messages: [], sqlRuns: [], attachments: [] };
  for (const file of files) record("attachments", { ...file, sessionId: id });
  editSession(NEW_TASK, blank);
  choosingOwnData.value = null;
  void navigator.storage?.persist(); // Or the browser may clear history when it is short of room.
  submit(id, "diagnose");
}
