// A student's work on the server's exercises. Each exercise is a conversation.
import { computed } from "@preact/signals";
import type { Marking } from "../api/forms";
import { ask } from "../api/http";
import type { Exercise, TextFile } from "../api/replies";
import { blankSession, newId, type Session } from "../store/records";
import { exerciseSet } from "./catalog";
import { conversations, editSession, sessionOf } from "./sessions";
import { beginConversation } from "./thread";
import { openSession } from "./view";

const isSolved = (session: Session) => session.exercise?.mark === "right";

/** Each exercise with its conversation. An import may bring several: a solved one counts first. */
export const progress = computed(() => {
  const set = exerciseSet.value;
  const own = conversations.value.filter(({ exercise }) => exercise && exercise.setId === set?.id);
  return (set?.exercises ?? []).map((exercise) => {
    const sessions = own.filter((session) => session.exercise?.id === exercise.id);
    return { exercise, session: sessions.find(isSolved) ?? sessions[0] };
  });
});

export const solved = computed(() =>
  progress.value.filter(({ session }) => session && isSolved(session)).map((e) => e.exercise),
);

/** Undefined if it is no exercise, or one that this server does not offer. */
export function exerciseOf({ exercise }: Session): Exercise | undefined {
  const set = exerciseSet.value;
  if (!exercise || exercise.setId !== set?.id) return undefined;
  return set.exercises.find(({ id }) => id === exercise.id);
}

/** The next that is not solved, going round to the first. */
export function nextExercise(after: Exercise): Exercise | undefined {
  const all = exerciseSet.value?.exercises ?? [];
  const at = all.indexOf(after);
  return [...all.slice(at + 1), ...all.slice(0, at)].find((e) => !solved.value.includes(e));
}

export function openExercise(exercise: Exercise): void {
  const set = exerciseSet.value;
  const begun = progress.value.find((entry) => entry.exercise === exercise)?.session;
  if (begun) openSession(begun.id);
  if (begun || !set) return;
  beginConversation({
    ...blankSession(newId()),
    title: exercise.id,
    objective: exercise.task,
    datasetId: set.data,
    dialect: set.dialect,
    exercise: { setId: set.id, id: exercise.id, mark: null, answer: "" },
  });
}

/** Only another right answer takes the place of a right one, so that trying things out is free. */
export function recordMark(sessionId: string, answer: string, { mark }: Marking): void {
  const exercise = sessionOf(sessionId)?.exercise;
  if (exercise && (mark === "right" || exercise.mark !== "right")) {
    editSession(sessionId, { exercise: { ...exercise, mark, answer } });
  }
}

/** For each exercise the right answer, or else what is in its editor. */
export function answerSheet(student: string, stop: AbortSignal): Promise<TextFile> {
  const answers = progress.value.flatMap(({ exercise, session }) => {
    const sql = session && isSolved(session) ? session.exercise?.answer : session?.sqlDraft;
    return sql?.trim() ? [[exercise.id, sql]] : [];
  });
  return ask("exercises/sheet", { student, answers: Object.fromEntries(answers) }, stop);
}
