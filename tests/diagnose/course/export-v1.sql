--=== sqlattest answers, version 1
--=== student: 李 Ann

--=== exercise: 2-large
SELECT name
--== exercise: 10-sorted
FROM hut

--=== exercise: 10-sorted
SELECT 'open
