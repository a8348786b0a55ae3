import { signal } from "@preact/signals";
import { isSameModel } from "../../state/model";
import { editSession } from "../../state/sessions";
import type { Session } from "../../store/records";
import { savedModel } from "../../store/settings";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Dialog } from "../common/Dialog";
import { Background, Notes, RightAnswer, rightAnswerOf } from "./fields";

const editing = signal(false);

export function openTaskDialog(): void {
  editing.value = true;
}

function TaskDialog({ session }: { session: Session }) {
  const close = () => {
    editing.value = false;
  };
  return (
    <Dialog title={t("Edit the task")} onClose={close}>
      <div class="stack">
        <Background session={session} />
        <Notes session={session} />
        <RightAnswer session={session} />
        <div class="actions">
          <Button look="primary" onClick={close}>
            {t("Done")}
          </Button>
          <span class="help">{t("Changes are saved as you type.")}</span>
        </div>
      </div>
    </Dialog>
  );
}

export function TaskCard({ session }: { session: Session }) {
  const rightAnswer = rightAnswerOf(session);
  const model = savedModel.value;
  const offer =
    model?.id === session.model?.id ? t("the new settings") : (model?.id ?? t("the rules"));
  const values = { who: session.model?.id ?? t("the built-in rules"), answer: rightAnswer ?? "" };
  return (
    <section class="task" aria-label={t("Task")}>
      <div>
        <h1>{session.objective || session.title}</h1>
        <p class="help">
          {session.dataNotes && <span class="task-notes">{session.dataNotes}</span>}
          {t(rightAnswer ? "Diagnosed by {who}, against {answer}." : "Diagnosed by {who}.", values)}{" "}
          {!isSameModel(session.model, model) && (
            <Button look="link" onClick={() => editSession(session.id, { model })}>
              {t("Switch to {offer}", { offer })}
            </Button>
          )}
        </p>
      </div>
      <Button look="quiet" icon="edit" label={t("Edit the task")} onClick={openTaskDialog} />
      {editing.value && <TaskDialog session={session} />}
    </section>
  );
}
