import { signal } from "@preact/signals";
import { isSameModel } from "../../state/model";
import { editSession } from "../../state/sessions";
import type { Session } from "../../store/records";
import { savedModel } from "../../store/settings";
import { Button } from "../common/Button";
import { Dialog } from "../common/Dialog";
import { Background, Notes, RightAnswer, rightAnswerOf } from "./fields";

const editing = signal(false);

export function editTask(): void {
  editing.value = true;
}

function TaskDialog({ session }: { session: Session }) {
  const close = () => {
    editing.value = false;
  };
  return (
    <Dialog title="Edit the task" onClose={close}>
      <div class="stack">
        <Background session={session} />
        <Notes session={session} />
        <RightAnswer session={session} />
        <div class="actions">
          <Button look="primary" onClick={close}>
            Done
          </Button>
          <span class="help">Changes are saved as you type.</span>
        </div>
      </div>
    </Dialog>
  );
}

export function TaskCard({ session }: { session: Session }) {
  const rightAnswer = rightAnswerOf(session);
  const model = savedModel.value;
  const offer = model?.id === session.model?.id ? "the new settings" : (model?.id ?? "the rules");
  return (
    <section class="task" aria-label="Task">
      <div>
        <h1>{session.objective || session.title}</h1>
        <p class="help">
          {session.dataNotes && <span class="task-notes">{session.dataNotes}</span>}
          Diagnosed by {session.model?.id ?? "the built-in rules"}
          {rightAnswer && `, against ${rightAnswer}`}.{" "}
          {!isSameModel(session.model, model) && (
            <Button look="link" onClick={() => editSession(session.id, { model })}>
              Switch to {offer}
            </Button>
          )}
        </p>
      </div>
      <Button look="quiet" icon="edit" label="Edit the task" onClick={editTask} />
      {editing.value && <TaskDialog session={session} />}
    </section>
  );
}
