import { useRef, useState } from "preact/hooks";
import { builtIns } from "../../state/catalog";
import { dataOf } from "../../state/data";
import { attachFiles } from "../../state/files";
import { editSession } from "../../state/sessions";
import { startTask } from "../../state/start";
import { isFromExample } from "../../state/task";
import { choosingOwnData, confirmation, settingsOpen } from "../../state/view";
import type { Session } from "../../store/records";
import { savedModel } from "../../store/settings";
import { t } from "../../text/language";
import { Button, FileButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { JobStatus, useJob } from "../common/job";
import { DataPicker } from "../data/DataPicker";
import { Editor } from "../editor/Editor";
import { FileChips } from "./FileChips";
import { Background, Notes, RightAnswer, rightAnswerOf } from "./fields";

/** Asks first if that would replace anything that the user wrote. */
function fillInExample(session: Session): void {
  const data = builtIns.value.find(({ id }) => id === session.datasetId) ?? builtIns.value[0];
  if (!data) return;
  const { goal, sql, notes, reference } = data.example;
  const example = { objective: goal, sqlDraft: sql, dataNotes: notes, reference, expected: "" };
  const confirm = () => {
    choosingOwnData.value = null;
    editSession(session.id, { ...example, datasetId: data.id });
  };

  const keys = Object.keys(example) as (keyof typeof example)[];
  if (keys.every((key) => isFromExample(session[key]))) confirm();
  else {
    const text = t("The example takes the place of what you have written in this form.");
    confirmation.value = { title: t("Replace your text?"), text, action: t("Replace"), confirm };
  }
}

function ModelLine() {
  const model = savedModel.value;
  return (
    <p class="help">
      {t("Diagnosed by {who}.", { who: model?.id ?? t("the built-in rules") })}{" "}
      <Button
        look="link"
        onClick={() => {
          settingsOpen.value = true;
        }}
      >
        {t("Model settings")}
      </Button>
    </p>
  );
}

export function NewTask({ session }: { session: Session }) {
  const background = useRef<HTMLTextAreaElement>(null);
  const [tried, setTried] = useState(false);
  const job = useJob<void>();
  const missing = !session.objective.trim();
  const rightAnswer = rightAnswerOf(session);

  const start = (event?: Event) => {
    event?.preventDefault();
    setTried(missing);
    if (missing) return background.current?.focus();
    job.start(startTask);
  };

  return (
    <form class="form-page" onSubmit={start} aria-label={t("New task")}>
      <div class="page stack">
        <header>
          <div>
            <h1>{t("New task")}</h1>
            <p class="muted">
              {t("Find out what is wrong with a query, and see the rows that prove it.")}
            </p>
          </div>
          <Button off={builtIns.value.length === 0} onClick={() => fillInExample(session)}>
            {t("Fill in an example")}
          </Button>
        </header>
        <Background
          session={session}
          input={background}
          error={tried && missing && t("Say what the query should do before you start.")}
        />
        <div class="field">
          <span class="label">
            {t("SQL draft")} <span class="muted">{t("optional")}</span>
          </span>
          <Editor
            label={t("SQL draft")}
            hint="SELECT …"
            value={session.sqlDraft}
            data={dataOf(session)}
            checked
            onChange={(sqlDraft) => editSession(session.id, { sqlDraft })}
            onRun={() => start()}
          />
        </div>
        <Notes session={session} />
        <DataPicker session={session} />
        <Fold
          summary={
            <>
              <b>{t("Right answer")}</b>{" "}
              <span class="muted">
                {rightAnswer ?? t("optional: lets Verify check your query")}
              </span>
            </>
          }
        >
          <RightAnswer session={session} />
        </Fold>
      </div>
      <footer>
        <div class="page stack">
          <FileChips sessionId={session.id} ids={session.attachmentIds} />
          <JobStatus job={job} doing={t("Starting")} />
          <div class="actions">
            <Button type="submit" look="primary" off={missing || job.running}>
              {t("Start")}
            </Button>
            <FileButton icon="attach" onFiles={(files) => attachFiles(session.id, files)}>
              {t("Attach files")}
            </FileButton>
            <ModelLine />
          </div>
        </div>
      </footer>
    </form>
  );
}
