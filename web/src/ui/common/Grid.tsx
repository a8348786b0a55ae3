import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Cell, Excerpt, Result } from "../../api/forms";
import { cellKind, cellText } from "../../text/cells";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { Button } from "./Button";
import { Inline } from "./Markdown";

const PAGE_ROWS = 100;
const MOST_CELL_CHARACTERS = 300;

function GridCell({ cell, numeric }: { cell: Cell; numeric?: boolean }) {
  const text = cellText(cell);
  const long = text.length > MOST_CELL_CHARACTERS;
  // Quotes set apart the texts that could pass for NULL or for nothing at all.
  const quoted = typeof cell === "string" && /^(null|\s*)$/i.test(cell);
  return (
    <td class={cell === null && numeric ? "null number" : cellKind(cell)}>
      {quoted ? `'${text}'` : text.slice(0, MOST_CELL_CHARACTERS)}
      {long && <span class="muted">… ({count(text.length, "character")})</span>}
    </td>
  );
}

interface Props {
  result: Result;
  label: string;
  /** The indexes of rows to point out. */
  marked?: number[] | null;
  /** What to put under a column's name. */
  underName?: (column: number) => ComponentChildren;
}

export function Grid({ result: { columns, rows }, label, marked, underName }: Props) {
  const [shown, setShown] = useState(PAGE_ROWS);
  const numeric = columns.map((_, column) => {
    const cell = rows.find((row) => row[column] !== null)?.[column];
    return cell !== undefined && cellKind(cell) === "number";
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="grid" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th scope="col" class={numeric[column] ? "number" : undefined}>
                {name}
                {underName?.(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr class={marked?.includes(index) ? "marked" : undefined}>
              {row.map((cell, column) => (
                <GridCell cell={cell} numeric={numeric[column]} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="grid-foot">{t("No rows")}</p>}
      {rows.length > shown && (
        <p class="grid-foot">
          <Button look="link" onClick={() => setShown(rows.length)}>
            {t("Show all {rows}", { rows: count(rows.length, "row") })}
          </Button>
        </p>
      )}
    </div>
  );
}

/** A grid under its title, which says so if these are only some of the rows. */
export function Figure({ excerpt }: { excerpt: Excerpt }) {
  const { title, rows, total, marked } = excerpt;
  const all = Math.max(total ?? 0, rows.length);
  return (
    <figure>
      <figcaption>
        <Inline text={title} />{" "}
        <span class="muted">
          {all > rows.length
            ? t("{some} of {rows}", { some: rows.length, rows: count(all, "row") })
            : count(all, "row")}
        </span>
      </figcaption>
      <Grid result={excerpt} label={title.replaceAll("`", "")} marked={marked} />
    </figure>
  );
}

/** Side by side, as far as there is room. */
export function Figures({ excerpts }: { excerpts: Excerpt[] }) {
  if (excerpts.length === 0) return null;
  return (
    <div class="figures">
      {excerpts.map((excerpt) => (
        <Figure excerpt={excerpt} />
      ))}
    </div>
  );
}
