import type { Column, Table } from "../../api/replies";
import { type DataRef, describe, keyOfData } from "../../state/data";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
import { JobStatus, useLoad } from "../common/job";
import { Inline } from "../common/Markdown";

function constraintsOf(table: Table, column: Column): string {
  const parents = table.foreign_keys
    .filter(({ columns }) => columns.includes(column.name))
    .map(
      (key) =>
        `→ ${[key.table, key.references[key.columns.indexOf(column.name)]].filter(Boolean).join(".")}`,
    );
  const own = column.primary_key
    ? [t("primary key")]
    : [column.unique && t("unique"), column.not_null && t("not null")];
  return [...own, ...parents].filter(Boolean).join(", ");
}

function TableView({ table, open }: { table: Table; open: boolean }) {
  const extent = table.rows === null ? "" : count(table.rows, "row");
  const summary = (
    <>
      <b>{table.name}</b>
      <span class="muted ellipsis">{table.columns.map(({ name }) => name).join(", ")}</span>
      <span class="muted end">{table.view ? t("view") : extent}</span>
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      <table class="columns" aria-label={t("Columns of {name}", { name: table.name })}>
        <tbody>
          {table.columns.map((column) => (
            <tr key={column.name}>
              <th scope="row">{column.name}</th>
              <td>{column.type}</td>
              <td>{constraintsOf(table, column)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {!table.view && (
        <Figure excerpt={{ ...table.sample, title: t("Sample"), total: table.rows }} />
      )}
    </Fold>
  );
}

/** `expanded` opens the first table. */
export function Schema({ data, expanded }: { data: DataRef; expanded: boolean }) {
  const job = useLoad(() => describe(data), [data.sessionId, keyOfData(data)]);
  if (!job.value) return <JobStatus job={job} doing={t("Loading the data")} />;
  const { tables, notes = [] } = job.value;
  return (
    <section class="schema" aria-label={t("Schema")}>
      {tables.map((table, index) => (
        <TableView key={table.name} table={table} open={expanded && index === 0} />
      ))}
      {notes.map((note) => (
        <p class="help">
          <Inline text={note} />
        </p>
      ))}
    </section>
  );
}
