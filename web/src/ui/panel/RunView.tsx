import type { Run } from "../../api/replies";
import { statusOfRun } from "../../state/status";
import { count } from "../../text/format";
import { StatusLine } from "../common/Badge";
import { Grid } from "../common/Grid";

export function RunView({ run }: { run: Run }) {
  const { columns, rows, message } = run;
  return (
    <>
      <StatusLine status={statusOfRun(run)} text={rows ? count(rows.length, "row") : message} />
      {columns && rows && <Grid result={{ columns, rows }} label="Result" />}
    </>
  );
}
