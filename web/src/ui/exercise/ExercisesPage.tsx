// The server's exercises, and how far this browser's user has come.
import { useState } from "preact/hooks";
import { DIALECTS, exerciseSet, loadCatalog } from "../../state/catalog";
import { answerSheet, openExercise, progress, solved } from "../../state/exercises";
import { statusOfMark } from "../../state/status";
import { tell } from "../../state/view";
import { readLocal, writeLocal } from "../../store/local";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Badge } from "../common/Badge";
import { Button } from "../common/Button";
import { download } from "../common/download";
import { Field } from "../common/Field";
import { JobStatus, useJob, useLoad } from "../common/job";
import { Inline } from "../common/Markdown";

const STUDENT = "sqlattest.student";

function Standing({ session }: { session: Session | undefined }) {
  const mark = session?.exercise?.mark;
  if (mark) return <Badge status={statusOfMark(mark)} />;
  return session?.sqlDraft.trim() ? <Badge status="incomplete" words={t("Not checked")} /> : null;
}

function HandIn() {
  const [student, setStudent] = useState(() => String(readLocal(STUDENT) ?? ""));
  const job = useJob<void>();
  const save = (event: Event) => {
    event.preventDefault();
    writeLocal(STUDENT, student);
    job.start(async (stop) => {
      const { name, text } = await answerSheet(student.trim(), stop);
      download(name, new Blob([text]));
      tell(t("Your answers are in {name}.", { name }));
    });
  };
  return (
    <form class="own-data stack" onSubmit={save}>
      <Field
        label={t("Your name")}
        help={t(
          "The file is for your teacher. It has your right answers, and your drafts of the others.",
        )}
      >
        {(control) => (
          <input
            {...control}
            required
            pattern=".*\S.*"
            autocomplete="name"
            value={student}
            onInput={(event) => setStudent(event.currentTarget.value)}
          />
        )}
      </Field>
      <div class="actions">
        <Button type="submit" icon="download">
          {t("Export my answers")}
        </Button>
      </div>
      <JobStatus job={job} doing={t("Working")} />
    </form>
  );
}

export function ExercisesPage() {
  const set = exerciseSet.value;
  const catalog = useLoad(async () => set !== undefined || loadCatalog(), []);
  if (!set) {
    return (
      <div class="blank">
        {set === null ? (
          t("This server offers no exercises.")
        ) : (
          <JobStatus job={catalog} doing={t("Loading")} />
        )}
      </div>
    );
  }
  const counts = { solved: solved.value.length, all: set.exercises.length };
  return (
    <div class="form-page">
      <div class="page stack">
        <header>
          <h1>{set.title || t("Exercises")}</h1>
          <p class="muted">
            {DIALECTS[set.dialect]} · {t("{solved} of {all} solved", counts)}
          </p>
        </header>
        <progress aria-label={t("Progress")} value={counts.solved} max={counts.all} />
        <ul class="list exercises" aria-label={t("Exercises")}>
          {progress.value.map(({ exercise, session }) => (
            <li key={exercise.id}>
              <button type="button" onClick={() => openExercise(exercise)}>
                <b>{exercise.id}</b>
                <Standing session={session} />
                <span>
                  <Inline text={exercise.task} />
                </span>
              </button>
            </li>
          ))}
        </ul>
        <HandIn />
      </div>
    </div>
  );
}
