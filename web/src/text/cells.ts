import type { Cell, Result } from "../api/forms";
import { t } from "./language";

type CellKind = "null" | "text" | "number" | "blob" | "fresh";

export function cellKind(cell: Cell): CellKind {
  if (cell === null) return "null";
  if (typeof cell === "string") return "text";
  if (typeof cell === "object" && "any" in cell) return "fresh";
  return typeof cell === "object" && "blob" in cell ? "blob" : "number";
}

export function cellText(cell: Cell): string {
  if (cell === null) return "NULL";
  if (typeof cell !== "object") return String(cell);
  if ("any" in cell) return t("a new value");
  if ("blob" in cell) return `x'${cell.blob}'`;
  return "integer" in cell ? cell.integer : cell.real;
}

/** Text is always quoted, and gets an apostrophe where a spreadsheet would see a formula. */
function csvField(cell: Cell): string {
  if (cell === null) return "";
  const text = cellText(cell);
  if (cellKind(cell) === "number" && /^-?\d[\d.eE+-]*$/.test(text)) return text;
  const guard = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/.test(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}

/** NULL is an empty field. The byte order mark makes Excel read it as UTF-8. */
export function toCsv({ columns, rows }: Result): string {
  return `\uFEFF${[columns, ...rows].map((row) => `${row.map(csvField).join(",")}\r\n`).join("")}`;
}
