// Every conversation's own fields, which are few enough to keep in memory.
import { computed, signal } from "@preact/signals";
import { deleteSession, loadSessions } from "../store/history";
import { describeStorageError, saveSession } from "../store/outbox";
import { blankSession, COMPARISON, isForm, NEW_TASK, type Session } from "../store/records";
import { t } from "../text/language";
import { stopJobsOf } from "./jobs";
import { currentId, openSession, tell, warn } from "./view";

const sessions = signal(new Map<string, Session>());
const BLANK_FORMS = [blankSession(NEW_TASK), blankSession(COMPARISON)];

export function sessionOf(id: string): Session | undefined {
  return sessions.value.get(id) ?? BLANK_FORMS.find((form) => form.id === id);
}

/** Undefined if the address names a conversation that this browser does not have. */
export const currentSession = computed(() => sessionOf(currentId.value));

export const currentDialect = computed(() => currentSession.value?.dialect ?? "sqlite");

/** The latest first. */
export const conversations = computed(() =>
  [...sessions.value.values()]
    .filter(({ id }) => !isForm(id))
    .sort((a, b) => b.updatedAt - a.updatedAt),
);

function show(id: string, session: Session | undefined): void {
  const next = new Map(sessions.value);
  if (session) next.set(id, session);
  else next.delete(id);
  sessions.value = next;
}

export function createSession(session: Session): void {
  saveSession(session, {});
  show(session.id, session);
}

export function editSession(id: string, changes: Partial<Session>): void {
  const before = sessionOf(id);
  if (!before) return;
  const patch = { ...changes, updatedAt: Date.now() };
  saveSession(before, patch);
  show(id, { ...before, ...patch });
}

export async function removeSession(id: string): Promise<void> {
  stopJobsOf(id);
  try {
    await deleteSession(id);
  } catch (error) {
    return warn(
      t("The conversation was not deleted. {reason}", { reason: describeStorageError(error) }),
    );
  }
  if (currentId.value === id) openSession(NEW_TASK);
  show(id, undefined);
}

/** Reads one session again, or with null all of them. */
export async function reloadSessions(id: string | null): Promise<void> {
  const loaded = await loadSessions(id ?? undefined);
  if (id === null) {
    sessions.value = loaded;
    return;
  }
  if (!loaded.has(id)) {
    stopJobsOf(id);
    if (currentId.value === id && !isForm(id)) {
      openSession(NEW_TASK);
      tell(t("That conversation was deleted in another tab."));
    }
  }
  show(id, loaded.get(id));
}
