// Two statements over a pasted schema, with no task around them.
import { useEffect, useRef } from "preact/hooks";
import type { Comparison } from "../../api/replies";
import { dataOf } from "../../state/data";
import { editSession } from "../../state/sessions";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { Field } from "../common/Field";
import { JobStatus, useJob } from "../common/job";
import { DataFiles } from "../data/DataFiles";
import { DialectPicker } from "../data/DialectPicker";
import { Editor } from "../editor/Editor";
import { useTest } from "../panel/TestForm";
import { bound } from "../task/fields";
import { Verdict } from "./Verdict";

export function ComparePage({ session }: { session: Session }) {
  const loading = useJob<void>();
  const outcome = useRef<HTMLDivElement>(null);
  const names = { left: t("First statement"), right: t("Second statement") };
  const { reference: left, sqlDraft: right } = session;
  const body = left.trim() && right.trim() ? { left, right, rows_first: true } : null;
  const { job, start, isStale } = useTest<Comparison>(session, "diff", body, {
    ...names,
    "schema.sql": t("Schema"),
  });
  useEffect(() => {
    if (job.value || job.failure) outcome.current?.scrollIntoView({ block: "start" });
  }, [job.value, job.failure]);

  const statement = (label: string, key: "reference" | "sqlDraft") => (
    <div class="field">
      <span class="label">{label}</span>
      <Editor
        label={label}
        hint="SELECT …"
        value={session[key]}
        data={dataOf(session)}
        onChange={(sql) => editSession(session.id, { [key]: sql })}
        onRun={() => start()}
      />
    </div>
  );
  return (
    <form class="form-page wide" onSubmit={start} aria-label={t("Compare two statements")}>
      <div class="page stack">
        <header>
          <div>
            <h1>{t("Compare two statements")}</h1>
            <p class="muted">
              {t(
                "They are tried on your rows first, and then on every small database that the schema allows.",
              )}
            </p>
          </div>
        </header>
        <DialectPicker session={session} />
        <Field
          label={t("Schema")}
          help={t("CREATE TABLE statements, and INSERT statements if you have rows.")}
        >
          {(control) => (
            <textarea
              {...control}
              {...bound(session, "dataDraft")}
              class="mono"
              rows={4}
              spellcheck={false}
            />
          )}
        </Field>
        <DataFiles session={session} job={loading} />
        <JobStatus job={loading} doing={t("Loading the data")} />
        <div class="pair">
          {statement(names.left, "reference")}
          {statement(names.right, "sqlDraft")}
        </div>
        <div class="stack" ref={outcome}>
          <JobStatus job={job} doing={t("Working")} stoppable />
          {job.value && <Verdict comparison={job.value} names={names} />}
        </div>
      </div>
      <footer>
        <div class="page actions">
          <Button type="submit" look="primary" off={!body}>
            {t("Compare")}
          </Button>
          {isStale && <span class="tag warn">{t("Out of date")}</span>}
          {!body && <span class="help">{t("Write both statements first.")}</span>}
        </div>
      </footer>
    </form>
  );
}
