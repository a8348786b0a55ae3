import { isPartial, runQuery, wholeResult } from "../../state/runs";
import { submit } from "../../state/turns";
import { tell, warn } from "../../state/view";
import type { SqlRun, Status } from "../../store/records";
import { toCsv } from "../../text/cells";
import { abridge, count, duration, when } from "../../text/format";
import { t } from "../../text/language";
import { Badge, StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { download } from "../common/download";
import { Fold } from "../common/Fold";
import { Figures, Grid } from "../common/Grid";
import { JobStatus, useJob } from "../common/job";
import { Sql } from "../common/Sql";

const WORTH_RETRYING: Status[] = ["timeout", "connection_failed", "stopped", "incomplete"];
const WORTH_DIAGNOSING: Status[] = ["syntax_error", "name_error", "error", "empty", "timeout"];

async function exportCsv(run: SqlRun, stop: AbortSignal): Promise<void> {
  const result = await wholeResult(run, stop);
  download("result.csv", new Blob([toCsv(result)]));
  const rows = count(result.rows.length, "row");
  if (result.cutShort)
    warn(t("The export has only the first {rows}, which is the server's limit.", { rows }));
  else tell(t("Exported {rows}.", { rows }));
}

function extentOf({
  resultSummary: result,
  status,
  elapsedMs,
  error,
  effect,
}: SqlRun): string | null {
  if (effect) return effect;
  if (!result) return error;
  const values = {
    time: duration(elapsedMs ?? 0),
    shown: count(result.rows.length, "row"),
    all: count(result.rowCount, "row"),
  };
  if (status === "cut_short") return t("Only the first {shown} are shown. {time}", values);
  const isWhole = result.rows.length === result.rowCount;
  return t(isWhole ? "{all} in {time}" : "{all}, of which {shown} shown, in {time}", values);
}

/** Only the latest run is open at first. */
export function RunEntry({ run, latest }: { run: SqlRun; latest: boolean }) {
  const exporting = useJob<void>();
  const summary = (
    <>
      <b>{t("Run")}</b>
      <code class="ellipsis">{abridge(run.sql, 160)}</code>
      <span class="when-closed">
        <Badge status={run.status} />
      </span>
      <time class="muted end">{when(run.createdAt)}</time>
    </>
  );
  return (
    <article class="run">
      <Fold summary={summary} open={latest}>
        {!latest && <Sql text={run.sql} />}
        <StatusLine status={run.status} text={extentOf(run)}>
          {WORTH_RETRYING.includes(run.status) && (
            <Button icon="retry" onClick={() => runQuery(run, run.sql)}>
              {t("Retry")}
            </Button>
          )}
          {WORTH_DIAGNOSING.includes(run.status) && (
            <Button icon="search" onClick={() => submit(run.sessionId, "diagnose", run.sql)}>
              {t("Find out why")}
            </Button>
          )}
          {!!run.resultSummary?.rowCount && (
            <Button
              icon="download"
              off={exporting.running}
              onClick={() => exporting.start((stop) => exportCsv(run, stop))}
            >
              {isPartial(run) ? t("Run again and export CSV") : t("Export CSV")}
            </Button>
          )}
        </StatusLine>
        <JobStatus job={exporting} doing={t("Exporting")} stoppable />
        <Figures excerpts={run.changes} />
        {run.resultSummary && <Grid result={run.resultSummary} label={t("Result")} />}
        {run.engine && <p class="help">{t("Run on {engine}.", { engine: run.engine })}</p>}
      </Fold>
    </article>
  );
}
