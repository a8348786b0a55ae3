import { useState } from "preact/hooks";
import type { Comparison } from "../../api/replies";
import { dataOf } from "../../state/data";
import { earlierVersions } from "../../state/turns";
import type { Session } from "../../store/records";
import { abridge, when } from "../../text/format";
import { t } from "../../text/language";
import { Choice, type Options } from "../common/Choice";
import { SqlDiff } from "../common/SqlDiff";
import { Verdict } from "../compare/Verdict";
import { Editor } from "../editor/Editor";
import { TestForm } from "./TestForm";

/** These stand where an earlier version's text would, and are blank, as no version is. */
const [TYPED, REFERENCE] = ["", " "];

/** Nothing that is chosen or typed here changes the task. */
export function CompareTest({ session }: { session: Session }) {
  const { sqlDraft: draft, reference } = session;
  const [chosen, choose] = useState(REFERENCE);
  const [typed, setTyped] = useState("");
  const choice = chosen === REFERENCE && !reference.trim() ? TYPED : chosen;
  const other = choice === TYPED ? typed : choice === REFERENCE ? reference : choice;
  const options: Options = earlierVersions()
    .filter(([sql]) => sql !== draft || sql === choice)
    .map(([sql, time]) => [sql, `${when(time)}: ${abridge(sql, 50)}`]);
  options.unshift([TYPED, t("Another query")]);
  if (reference.trim()) options.unshift([REFERENCE, t("The reference query")]);

  const names = { left: t("The other query"), right: t("Your query") };
  const fields = (
    <>
      <p class="help">
        {t("Look for a database on which your query and another give different rows.")}
      </p>
      <Choice label={t("Compare with")} value={choice} options={options} onChange={choose} />
      {choice === TYPED ? (
        <Editor
          label={names.left}
          hint="SELECT …"
          value={typed}
          data={dataOf(session)}
          onChange={setTyped}
        />
      ) : (
        <SqlDiff before={other} after={draft} />
      )}
    </>
  );
  return (
    <TestForm<Comparison>
      session={session}
      route="diff"
      // The left query is the one whose order must be kept.
      body={other.trim() ? { left: other, right: draft, rows_first: true } : null}
      names={names}
      action={t("Compare the queries")}
      fields={fields}
    >
      {(comparison) => <Verdict comparison={comparison} names={names} />}
    </TestForm>
  );
}
