<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="sqlattest diff" tests="4" failures="1" errors="1" skipped="1">
    <testcase classname="diff" name="same">
      <system-out>same (up to 3 rows a table)
assuming: valid data: each column holds values of its declared type, and the constraints hold
</system-out>
    </testcase>
    <testcase classname="diff" name="2">
      <failure message="differ (on a database of 1 row)">INSERT INTO t (a) VALUES (NULL);
-- left: [[1]]
-- right: [[0]]
</failure>
      <system-out>differ (on a database of 1 row)
</system-out>
    </testcase>
    <testcase classname="diff" name="open">
      <skipped message="open (up to 3 rows a table, they differ only where SQL leaves the result to the engine)">INSERT INTO t (a) VALUES (1), (2);
-- left: [[1]]
-- right: [[2]]
</skipped>
      <system-out>open (up to 3 rows a table, they differ only where SQL leaves the result to the engine)
assuming: valid data: each column holds values of its declared type, and the constraints hold
</system-out>
    </testcase>
    <testcase classname="diff" name="line 5">
      <error message="error (right:1:8: no column `nme`; did you mean `name`?)"></error>
      <system-out>error (right:1:8: no column `nme`; did you mean `name`?)
</system-out>
    </testcase>
  </testsuite>
</testsuites>
