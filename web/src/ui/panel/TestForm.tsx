// What the three tests share: a request about the draft, and a generated database to show.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../../api/http";
import type { GeneratedData } from "../../api/replies";
import { askWithData, dataOf, keyOfData } from "../../state/data";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button, CopyButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { Figures } from "../common/Grid";
import { JobStatus, useJob } from "../common/job";
import { Sql } from "../common/Sql";

type Names = Record<string, string>;

/** A request about the session's data. `names` are what the screen calls its fields. */
export function useTest<T>(
  session: Session,
  route: string,
  body: object | null,
  names: Names = {},
) {
  const job = useJob<T>();
  const data = dataOf(session);
  const input = JSON.stringify([keyOfData(data), body]);
  const [tested, setTested] = useState(input);
  const start = (event?: Event) => {
    event?.preventDefault();
    if (!body) return;
    setTested(input);
    job.start((stop) =>
      askWithData<T>(data, route, body, stop).catch((error) => {
        throw error instanceof ApiError ? error.naming(names) : error;
      }),
    );
  };
  return { job, start, isStale: job.value !== undefined && tested !== input };
}

interface Props<T> {
  session: Session;
  route: string;
  /** Null while there is nothing to test. */
  body: object | null;
  names?: Names;
  action: string;
  fields?: ComponentChildren;
  children: (value: T, isStale: boolean) => ComponentChildren;
}

export function TestForm<T>({ session, route, body, names, action, fields, children }: Props<T>) {
  const ready = body !== null && session.sqlDraft.trim() !== "";
  const { job, start, isStale } = useTest<T>(session, route, ready ? body : null, names);
  return (
    <>
      <form class="stack" onSubmit={start}>
        {fields}
        <div class="actions">
          <Button type="submit" look="primary" off={!ready}>
            {action}
          </Button>
          {!session.sqlDraft.trim() && <span class="help">{t("Write a query first.")}</span>}
          {isStale && <span class="tag warn">{t("Out of date")}</span>}
        </div>
      </form>
      <JobStatus job={job} doing={t("Working")} stoppable />
      {job.value && children(job.value, isStale)}
    </>
  );
}

export function GeneratedDatabase({ data }: { data: GeneratedData }) {
  const { inserts, tables = [], settings } = data;
  if (!inserts.trim()) return <p class="help">{t("Every table is empty.")}</p>;
  return (
    <>
      {settings?.collation && (
        <p class="help">{t("Under the collation {name}:", { name: settings.collation })}</p>
      )}
      {settings?.time_zone && (
        <p class="help">{t("In the time zone {name}:", { name: settings.time_zone })}</p>
      )}
      <Figures excerpts={tables} />
      <Fold summary={t("As INSERT statements")} open={tables.length === 0}>
        <Sql text={inserts} />
        <div class="actions">
          <CopyButton text={inserts} />
        </div>
      </Fold>
    </>
  );
}
