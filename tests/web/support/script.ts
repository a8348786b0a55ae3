// Replies for the scripted model, about the shop's example.

export const FIX =
  "SELECT name\nFROM customers\nWHERE id NOT IN (SELECT customer_id FROM orders WHERE customer_id IS NOT NULL);";

export function call(name: string, given: object) {
  return { calls: [{ name, arguments: given }] };
}

export const LOOK_FOR_GUESTS = {
  text: "Let me look for **guest** orders.",
  ...call("execute_sql", { sql: "SELECT id FROM orders WHERE customer_id IS NULL" }),
};

/** It must follow LOOK_FOR_GUESTS, which is the call that it cites. */
export const BLAME_THE_NULL = call("submit_diagnosis", {
  verdict: "faulty",
  summary: "A guest order empties the result.",
  findings: [
    {
      fragment: "id NOT IN (SELECT customer_id FROM orders)",
      problem: "NOT IN meets a NULL.",
      cause: "A comparison with NULL is unknown, so the condition is never true.",
      evidence: [{ call: "t2", shows: "An order has no customer." }],
      citations: ["SQL-038"],
    },
  ],
  suggested_sql: FIX,
  limits: ["Other data was not tried."],
});

/** Begins to answer, and never ends. */
export const HANG = { text: "Looking at the orders now", finish: null, hang: true };
