-- abs

-- Case 1. Reaches int4abs at int.c:1177,1179,1180,1181,1183.
SELECT abs(90210 * current_setting('max_connections')::int / 41);
