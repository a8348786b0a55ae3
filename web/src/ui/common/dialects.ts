import { MySQL, PostgreSQL, type SQLDialect, SQLite } from "@codemirror/lang-sql";
import type { Dialect } from "../../api/forms";

/** How each dialect's strings, names and comments are told apart. */
export const SYNTAX: Record<Dialect, SQLDialect> = {
  sqlite: SQLite,
  postgres: PostgreSQL,
  mysql: MySQL,
};
