import type { Outcome } from "../../api/replies";
import { Figure } from "../common/Grid";

export function OutcomeFigure({ outcome, title }: { outcome: Outcome; title: string }) {
  if (!("error" in outcome)) return <Figure excerpt={{ ...outcome, title }} />;
  return (
    <figure>
      <figcaption>
        {title} <span class="muted">error {outcome.error.sqlstate}</span>
      </figcaption>
      <p>{outcome.error.message}</p>
    </figure>
  );
}
