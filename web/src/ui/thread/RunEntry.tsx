import { runQuery, wholeResult } from "../../state/runs";
import { submit } from "../../state/turns";
import { tell, warn } from "../../state/view";
import type { SqlRun, Status } from "../../store/records";
import { toCsv } from "../../text/cells";
import { abridge, count, duration, messageOf, when } from "../../text/format";
import { Badge, StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { download } from "../common/download";
import { Fold } from "../common/Fold";
import { Grid } from "../common/Grid";
import { Sql } from "../common/Sql";

const WORTH_RETRYING: Status[] = ["timeout", "connection_failed", "stopped", "incomplete"];
const WORTH_DIAGNOSING: Status[] = ["syntax_error", "error", "empty", "timeout"];

async function exportCsv(run: SqlRun): Promise<void> {
  try {
    const result = await wholeResult(run);
    download("result.csv", new Blob([toCsv(result)]));
    const rows = count(result.rows.length, "row");
    if (result.cutShort)
      warn(`The export has only the first ${rows}, which is the server's limit.`);
    else tell(`Exported ${rows}.`);
  } catch (error) {
    warn(`Nothing was exported. ${messageOf(error)}`);
  }
}

function extentOf({ resultSummary: result, status, elapsedMs, error }: SqlRun): string | null {
  if (!result) return error;
  const time = duration(elapsedMs ?? 0);
  const shown = count(result.rows.length, "row");
  if (status === "cut_short") return `Only the first ${shown} are shown. ${time}`;
  const part = result.rows.length < result.rowCount ? `, of which ${shown} shown` : "";
  return `${count(result.rowCount, "row")}${part} in ${time}`;
}

/** Only the latest run is open at first. */
export function RunEntry({ run, latest }: { run: SqlRun; latest: boolean }) {
  const summary = (
    <>
      <b>Run</b>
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
              Retry
            </Button>
          )}
          {WORTH_DIAGNOSING.includes(run.status) && (
            <Button icon="search" onClick={() => submit(run.sessionId, "diagnose", run.sql)}>
              Find out why
            </Button>
          )}
          {!!run.resultSummary?.rowCount && (
            <Button icon="download" onClick={() => exportCsv(run)}>
              Export CSV
            </Button>
          )}
        </StatusLine>
        {run.resultSummary && <Grid result={run.resultSummary} label="Result" />}
      </Fold>
    </article>
  );
}
