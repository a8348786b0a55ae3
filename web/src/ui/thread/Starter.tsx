import type { Table } from "../../api/replies";
import { dataOf, describe, keyOfData } from "../../state/data";
import { runQuery } from "../../state/runs";
import { editSession } from "../../state/sessions";
import { askQuestion } from "../../state/turns";
import type { Session } from "../../store/records";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { useLoad } from "../common/job";
import { quoted } from "../editor/completion";

const MOST_TABLES = 8;

/** Those that the task names come first, be it in the singular. */
function likeliest(tables: Table[], task: string): Table[] {
  const isNamed = ({ name }: Table) =>
    task.toLowerCase().includes(name.toLowerCase().replace(/s$/, ""));
  return [...tables].sort((a, b) => +isNamed(b) - +isNamed(a)).slice(0, MOST_TABLES);
}

/** The first steps of a conversation that began with no query. */
export function Starter({ session }: { session: Session }) {
  const { id, dialect, objective, model, exercise } = session;
  const data = dataOf(session);
  const tables = useLoad(() => describe(data), [keyOfData(data)]).value?.tables ?? [];
  const look = (table: string) => {
    const sql = `SELECT * FROM ${quoted(table, dialect)}`;
    if (!session.sqlDraft.trim()) editSession(id, { sqlDraft: sql });
    runQuery(data, sql);
  };
  return (
    <div class="blank starter stack">
      <p>
        {exercise
          ? t("Write your answer above. Run it as often as you like, and then have it checked.")
          : t(
              "Write a query above. Run shows its rows, Diagnose looks for mistakes, and Verify checks it against the right answer.",
            )}
      </p>
      {tables.length > 0 && <p>{t("Or begin with the rows of a table:")}</p>}
      <div class="actions">
        {likeliest(tables, objective).map(({ name }) => (
          <Button key={name} icon="data" onClick={() => look(name)}>
            {name}
          </Button>
        ))}
      </div>
      {model && (
        <div class="actions">
          <Button icon="model" onClick={() => askQuestion(id, t("How should I begin this query?"))}>
            {t("Ask the model how to begin")}
          </Button>
        </div>
      )}
    </div>
  );
}
