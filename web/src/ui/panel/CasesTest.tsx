import type { ComponentChildren } from "preact";
import type { Suite } from "../../api/replies";
import type { Session } from "../../store/records";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Fold } from "../common/Fold";
import { Inline } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { OutcomeFigure } from "./OutcomeFigure";
import { SuiteDownload } from "./SuiteDownload";
import { GeneratedDatabase, TestForm } from "./TestForm";

function summaryOf({ cases, mutants }: Suite): string {
  const databases = count(cases.length, "test database");
  if (!mutants) return t("{databases}.", { databases });
  const edits = count(mutants.total - mutants.equivalent, "small edit");
  return t("{databases}, which notice {killed} of {edits} to the query.", {
    databases,
    killed: mutants.killed,
    edits,
  });
}

function SuiteView({ suite, children }: { suite: Suite; children: ComponentChildren }) {
  const { cases, impossible, undecided, bound, warnings = [] } = suite;
  return (
    <>
      <StatusLine
        status={undecided.length > 0 ? "incomplete" : "success"}
        text={summaryOf(suite)}
      />
      {children}
      <div>
        {cases.map((test, index) => (
          <Fold
            open={test === cases.find(({ inserts }) => inserts.trim())}
            summary={
              <>
                <b>{t("Case {number}", { number: index + 1 })}</b>
                <span class="muted ellipsis">
                  <Inline text={test.covers[0] ?? ""} />
                </span>
              </>
            }
          >
            <Sentences title={t("Covers")} sentences={test.covers} />
            <GeneratedDatabase data={test} />
            <OutcomeFigure outcome={test.expected} title={t("Expected result")} />
          </Fold>
        ))}
      </div>
      <Sentences
        title={t("Impossible with up to {rows} a table", { rows: count(bound, "row") })}
        sentences={impossible}
      />
      <Sentences title={t("Undecided")} sentences={undecided} />
      <Sentences title={t("Warnings")} sentences={warnings} />
    </>
  );
}

export function CasesTest({ session }: { session: Session }) {
  const help = (
    <p class="help">
      {t(
        "Make small databases that try each part of your query, with NULLs, boundaries and unmatched rows. Check that each result is the one you meant.",
      )}
    </p>
  );
  return (
    <TestForm<Suite>
      session={session}
      route="gen"
      body={{ sql: session.sqlDraft }}
      action={t("Generate test data")}
      fields={help}
    >
      {(suite, isStale) => (
        <SuiteView suite={suite}>{!isStale && <SuiteDownload session={session} />}</SuiteView>
      )}
    </TestForm>
  );
}
