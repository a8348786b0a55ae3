import { useState } from "preact/hooks";
import type { Trace, TraceStep } from "../../api/replies";
import type { Session } from "../../store/records";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { Field } from "../common/Field";
import { Fold } from "../common/Fold";
import { Figure, Grid } from "../common/Grid";
import { Inline } from "../common/Markdown";
import { GeneratedDatabase, TestForm } from "./TestForm";

function Step({ step, losesRow }: { step: TraceStep; losesRow: boolean }) {
  const summary = (
    <>
      <code>{step.text}</code>
      <span class={`end ${losesRow ? "tag bad" : "muted"}`}>
        {step.rows === null ? t("not run") : count(step.rows, "row")}
      </span>
    </>
  );
  return (
    <li>
      <Fold summary={summary}>
        <Figure
          excerpt={{
            ...step.sample,
            title: t("After {clause}", { clause: step.clause }),
            total: step.rows,
          }}
        />
      </Fold>
      {step.note && (
        <p class="help">
          <Inline text={step.note} />
        </p>
      )}
    </li>
  );
}

function TraceView({ trace: { inserts, steps, why_not: whyNot } }: { trace: Trace }) {
  return (
    <>
      {whyNot && (
        <p class="callout">
          <Inline text={whyNot.message} /> <Inline text={whyNot.repetition ?? ""} />
        </p>
      )}
      {whyNot?.sample?.rows.length ? (
        <Grid result={whyNot.sample} label={t("The row as last seen")} />
      ) : null}
      <ol class="steps" aria-label={t("Steps")}>
        {steps.map((step, index) => (
          <Step step={step} losesRow={whyNot?.step === index} />
        ))}
      </ol>
      {inserts && (
        <>
          <p class="help">{t("Your tables are empty, so the query ran on generated rows.")}</p>
          <GeneratedDatabase data={{ inserts }} />
        </>
      )}
    </>
  );
}

export function StepsTest({ session }: { session: Session }) {
  const [row, setRow] = useState("");
  const sql = session.sqlDraft;
  const fields = (
    <>
      <p class="help">
        {t("See how many rows are left after each clause of your query, and which.")}
      </p>
      <Field label={t("Follow a missing row")} optional>
        {(control) => (
          <input
            {...control}
            class="mono"
            placeholder="name = 'Ann'"
            value={row}
            onInput={(event) => setRow(event.currentTarget.value)}
          />
        )}
      </Field>
    </>
  );
  const body = { sql, why_not: row.trim() || undefined };
  return (
    <TestForm<Trace>
      session={session}
      route="trace"
      body={body}
      action={t("Trace the query")}
      fields={fields}
    >
      {(trace) => <TraceView trace={trace} />}
    </TestForm>
  );
}
