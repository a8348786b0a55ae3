# Reaches int4abs at int.c:1182.

session s1
step s { SELECT abs(7654321); }

permutation s
