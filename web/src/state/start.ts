import { loadStore } from "../store/history";
import { blankSession, NEW_TASK, newId } from "../store/records";
import { savedModel } from "../store/settings";
import { abridge } from "../text/format";
import { dataOf, describe } from "./data";
import { dataLoaded, loadPasted } from "./files";
import { editSession, sessionOf } from "./sessions";
import { beginConversation, record } from "./thread";
import { submit } from "./turns";
import { choosingOwnData } from "./view";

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
  await dataLoaded(NEW_TASK);
  if (choosingOwnData.value === NEW_TASK) await loadPasted(NEW_TASK);
  await describe(dataOf(sessionOf(NEW_TASK) ?? blank));
  const files = await loadStore("attachments", NEW_TASK);
  const form = sessionOf(NEW_TASK) ?? blank;

  const id = newId();
  const title = abridge(form.objective, 60);
  beginConversation({ ...form, id, title, model: savedModel.value });
  for (const file of files) record("attachments", { ...file, sessionId: id });
  editSession(NEW_TASK, { ...blank, dialect: form.dialect });
  choosingOwnData.value = null;
  submit(id, "diagnose");
}
