import type { Outcome } from "../../api/replies";
import { t } from "../../text/language";
import { Figure, Figures } from "../common/Grid";
import { Inline } from "../common/Markdown";

export function OutcomeFigure({ outcome, title }: { outcome: Outcome; title: string }) {
  if ("error" in outcome) {
    return (
      <figure>
        <figcaption>
          {title} <span class="muted">{t("error {code}", { code: outcome.error.sqlstate })}</span>
        </figcaption>
        <p>{outcome.error.message}</p>
      </figure>
    );
  }
  if (!outcome.effect) return <Figure excerpt={{ ...outcome, title }} />;
  const returned = outcome.columns.length > 0 ? [{ ...outcome, title: t("Result") }] : [];
  return (
    <figure class="stack">
      <figcaption>{title}</figcaption>
      <p>
        <Inline text={outcome.effect} />
      </p>
      <Figures excerpts={[...(outcome.changes ?? []), ...returned]} />
    </figure>
  );
}
