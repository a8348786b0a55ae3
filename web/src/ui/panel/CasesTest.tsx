import type { Suite } from "../../api/replies";
import type { Session } from "../../store/records";
import { count } from "../../text/format";
import { StatusLine } from "../common/Badge";
import { Fold } from "../common/Fold";
import { Inline } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { OutcomeFigure } from "./OutcomeFigure";
import { GeneratedDatabase, TestForm } from "./TestForm";

function summaryOf({ cases, mutants }: Suite): string {
  const databases = count(cases.length, "test database");
  if (!mutants) return `${databases}.`;
  const edits = count(mutants.total - mutants.equivalent, "small edit");
  return `${databases}, which notice ${mutants.killed} of ${edits} to the query.`;
}

function SuiteView({ suite }: { suite: Suite }) {
  const { cases, impossible, undecided, bound, warnings = [] } = suite;
  return (
    <>
      <StatusLine
        status={undecided.length > 0 ? "incomplete" : "success"}
        text={summaryOf(suite)}
      />
      <div>
        {cases.map((test, index) => (
          <Fold
            open={test === cases.find(({ inserts }) => inserts.trim())}
            summary={
              <>
                <b>Case {index + 1}</b>
                <span class="muted ellipsis">
                  <Inline text={test.covers[0] ?? ""} />
                </span>
              </>
            }
          >
            <Sentences title="Covers" sentences={test.covers} />
            <GeneratedDatabase data={test} />
            <OutcomeFigure outcome={test.expected} title="Expected result" />
          </Fold>
        ))}
      </div>
      <Sentences
        title={`Impossible with up to ${count(bound, "row")} a table`}
        sentences={impossible}
      />
      <Sentences title="Undecided" sentences={undecided} />
      <Sentences title="Warnings" sentences={warnings} />
    </>
  );
}

export function CasesTest({ session }: { session: Session }) {
  const help = (
    <p class="help">
      Make small databases that try each part of your query, with NULLs, boundaries and unmatched
      rows. Check that each result is the one you meant.
    </p>
  );
  return (
    <TestForm<Suite>
      session={session}
      route="gen"
      body={{ sql: session.sqlDraft }}
      action="Generate test data"
      fields={help}
    >
      {(suite) => <SuiteView suite={suite} />}
    </TestForm>
  );
}
