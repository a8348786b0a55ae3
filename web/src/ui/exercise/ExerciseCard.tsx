import { exerciseSet } from "../../state/catalog";
import { exerciseOf } from "../../state/exercises";
import { addressOf, EXERCISES } from "../../state/view";
import type { Session } from "../../store/records";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { Inline } from "../common/Markdown";

/** The task is the server's, in the page's language, for as long as the server offers it. */
export function ExerciseCard({ session }: { session: Session }) {
  const exercise = exerciseOf(session);
  const isGone = !exercise && exerciseSet.value !== undefined;
  return (
    <section class="task exercise" aria-label={t("Task")}>
      <div>
        <h1>
          <Inline text={exercise?.task ?? session.objective} />
        </h1>
        <p class="help">
          <a href={addressOf(EXERCISES)}>{t("All exercises")}</a> · {session.exercise?.id}
          {exercise && ` · ${count(exercise.points, "point")}`}{" "}
          {session.exercise?.mark === "right" && <span class="tag good">{t("Solved")}</span>}
        </p>
        {isGone && (
          <p class="callout warn">
            {t("This server does not offer this exercise, so it cannot be checked here.")}
          </p>
        )}
      </div>
    </section>
  );
}
