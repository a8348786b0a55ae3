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
      if ("on" in comparison) return { status: "undecided", words: t("The same but for ties") };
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
  // The server points into a statement by the name of its field, as in left:1:8.
  const named = (text: string) =>
    text.replace(/\b(left|right):(\d+):\d+/g, (_, side: "left" | "right", line) =>
      t("{file}, line {line}", { file: names[side], line }),
    );
  return (
    <>
      <StatusLine {...badgeOf(comparison)} text={named(comparison.summary)} />
      {comparison.verdict === "same" && (
        <>
          <p class="help">
            {t(
              "Column names do not count. The order of the rows counts only if “{first}” has ORDER BY.",
              { first: names.left },
            )}
          </p>
          <Sentences title={t("The proof rests on")} sentences={comparison.constraints ?? []} />
          <Sentences title={t("Assuming")} sentences={comparison.assumptions.map(named)} />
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
      <Sentences title={t("Warnings")} sentences={comparison.warnings?.map(named) ?? []} />
    </>
  );
}
