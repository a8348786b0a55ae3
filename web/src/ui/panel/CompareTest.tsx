import { useState } from "preact/hooks";
import type { Comparison } from "../../api/replies";
import { dataOf } from "../../state/data";
import { editSession } from "../../state/sessions";
import { thread } from "../../state/thread";
import type { Session } from "../../store/records";
import { abridge, count, when } from "../../text/format";
import { StatusLine } from "../common/Badge";
import { Field } from "../common/Field";
import { Sentences } from "../common/Sentences";
import { SqlDiff } from "../common/SqlDiff";
import { Editor } from "../editor/Editor";
import { OutcomeFigure } from "./OutcomeFigure";
import { GeneratedDatabase, TestForm } from "./TestForm";

/** Each query that was run or submitted, with the last time that it was; the latest first. */
function earlierVersions(): [sql: string, time: number][] {
  const { messages = [], sqlRuns = [] } = thread.value ?? {};
  const uses = [
    ...messages.map((message) => [message.inputSnapshot.sql, message.createdAt] as const),
    ...sqlRuns.filter((run) => !run.messageId).map((run) => [run.sql, run.createdAt] as const),
  ].sort((a, b) => a[1] - b[1]);
  return [...new Map(uses)].filter(([sql]) => sql.trim()).sort((a, b) => b[1] - a[1]);
}

function Verdict({ comparison }: { comparison: Comparison }) {
  if (comparison.verdict === "unknown")
    return <StatusLine status="undecided" text={comparison.reason} />;
  if (comparison.verdict === "same") {
    const text = comparison.unbounded
      ? "Proved for every database."
      : `Proved for every database with up to ${count(comparison.bound, "row")} a table.`;
    return (
      <>
        <StatusLine status="verified" words="The same" text={text} />
        <Sentences title="The proof rests on" sentences={comparison.constraints ?? []} />
        <Sentences title="Assuming" sentences={comparison.assumptions} />
      </>
    );
  }
  const condition = comparison.only_when?.replaceAll("`", "");
  const shown = condition ? `Only when ${condition}, as here.` : "This small database shows it.";
  return (
    <>
      {comparison.verdict === "differ" ? (
        <StatusLine status="problems" words="They differ" text={shown} />
      ) : (
        <StatusLine
          status="undecided"
          words="They may differ"
          text="On this database SQL allows more than one result."
        />
      )}
      <GeneratedDatabase data={comparison} />
      <div class="figures">
        <OutcomeFigure outcome={comparison.right} title="Your query" />
        <OutcomeFigure outcome={comparison.left} title="The other query" />
      </div>
    </>
  );
}

export function CompareTest({ session }: { session: Session }) {
  /** An earlier version, or "" for the reference query. */
  const [version, setVersion] = useState("");
  const draft = session.sqlDraft;
  const other = version || session.reference;
  const versions = earlierVersions().filter(([sql]) => sql !== draft || sql === version);
  const fields = (
    <>
      <p class="help">Look for a database on which your query and another give different rows.</p>
      <Field label="Compare with">
        {(control) => (
          <select
            {...control}
            value={version}
            onChange={(event) => setVersion(event.currentTarget.value)}
          >
            <option value="">The reference query</option>
            {versions.map(([sql, time]) => (
              <option key={sql} value={sql}>
                {when(time)}: {abridge(sql, 50)}
              </option>
            ))}
          </select>
        )}
      </Field>
      {version ? (
        <SqlDiff before={version} after={draft} />
      ) : (
        <Editor
          label="Reference query"
          hint="A query that is known to be right"
          value={session.reference}
          data={dataOf(session)}
          onChange={(reference) => editSession(session.id, { reference })}
        />
      )}
    </>
  );
  return (
    <TestForm<Comparison>
      session={session}
      route="diff"
      // The left query is the one whose order must be kept.
      body={other.trim() ? { left: other, right: draft } : null}
      action="Compare the queries"
      fields={fields}
    >
      {(comparison) => (
        <>
          <Verdict comparison={comparison} />
          <Sentences title="Warnings" sentences={comparison.warnings ?? []} />
        </>
      )}
    </TestForm>
  );
}
