// What the three tests share: a request about the draft, and a generated database to show.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { GeneratedData } from "../../api/replies";
import { askWithData, dataOf } from "../../state/data";
import type { Session } from "../../store/records";
import { Button, CopyButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
import { JobStatus, useJob } from "../common/job";
import { Sql } from "../common/Sql";

interface Props<T> {
  session: Session;
  route: string;
  /** Null while there is nothing to test. */
  body: object | null;
  action: string;
  fields?: ComponentChildren;
  children: (value: T) => ComponentChildren;
}

export function TestForm<T>({ session, route, body, action, fields, children }: Props<T>) {
  const job = useJob<T>();
  const input = JSON.stringify([session.datasetId, body]);
  const [tested, setTested] = useState(input);
  const ready = body !== null && session.sqlDraft.trim() !== "";
  const start = (event: Event) => {
    event.preventDefault();
    if (!ready) return;
    setTested(input);
    job.start((stop) => askWithData<T>(dataOf(session), route, body, stop));
  };
  return (
    <>
      <form class="stack" onSubmit={start}>
        {fields}
        <div class="actions">
          <Button type="submit" look="primary" off={!ready}>
            {action}
          </Button>
          {!session.sqlDraft.trim() && <span class="help">Write a query first.</span>}
          {job.value && tested !== input && <span class="tag warn">Out of date</span>}
        </div>
      </form>
      <JobStatus job={job} doing="Working" stoppable />
      {job.value && children(job.value)}
    </>
  );
}

export function GeneratedDatabase({ data }: { data: GeneratedData }) {
  const { inserts, tables = [], settings } = data;
  if (!inserts.trim()) return <p class="help">Every table is empty.</p>;
  return (
    <>
      {settings?.collation && <p class="help">Under the collation {settings.collation}:</p>}
      {settings?.time_zone && <p class="help">In the time zone {settings.time_zone}:</p>}
      {tables.length > 0 && (
        <div class="figures">
          {tables.map((table) => (
            <Figure excerpt={table} />
          ))}
        </div>
      )}
      <Fold summary="As INSERT statements" open={tables.length === 0}>
        <Sql text={inserts} />
        <div class="actions">
          <CopyButton text={inserts} />
        </div>
      </Fold>
    </>
  );
}
