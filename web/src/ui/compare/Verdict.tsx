import type { Comparison } from "../../api/replies";
import type { Status } from "../../store/records";
import { t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Sentences } from "../common/Sentences";
import { OutcomeFigure } from "../panel/OutcomeFigure";
import { GeneratedDatabase } from "../panel/TestForm";

/** Only a proof for tables of any size is green. */
function badgeOf(comparison: Comparison): { status: Status; words?: string } {
  switch (comparison.verdict) {
    case "same":
      return comparison.unbounded
        ? { status: "verified", words: t("The same") }
        : { status: "unchecked", words: t("The same on small tables") };
    case "differ":
      return { status: "problems", words: t("They differ") };
    case "open":
      return { status: "undecided", words: t("They may differ") };
    case "unknown":
      return { status: "undecided" };
  }
}

interface Props {
  comparison: Comparison;
  names: { left: string; right: string };
}

export function Verdict({ comparison, names }: Props) {
  return (
    <>
      <StatusLine {...badgeOf(comparison)} text={comparison.summary} />
      {comparison.verdict === "same" && (
        <>
          <Sentences title={t("The proof rests on")} sentences={comparison.constraints ?? []} />
          <Sentences title={t("Assuming")} sentences={comparison.assumptions} />
        </>
      )}
      {"on" in comparison && (
        <>
          {comparison.on === "generated" && <GeneratedDatabase data={comparison} />}
          <div class="figures">
            <OutcomeFigure outcome={comparison.left} title={names.left} />
            <OutcomeFigure outcome={comparison.right} title={names.right} />
          </div>
        </>
      )}
      <Sentences title={t("Warnings")} sentences={comparison.warnings ?? []} />
    </>
  );
}
