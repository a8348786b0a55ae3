/*!40101 SET NAMES utf8 */;
DROP TABLE IF EXISTS `o`;
CREATE TABLE `o` (`id` int unsigned AUTO_INCREMENT, `k` enum('a','b'), `s` varchar(9),
  `boss` int unsigned, `g` int AS (id * 2) STORED, PRIMARY KEY (`id`), UNIQUE KEY `s` (`s`(3)),
  FOREIGN KEY (`boss`) REFERENCES `o` (`id`) ON DELETE CASCADE) ENGINE=InnoDB COLLATE=utf8mb4_bin;
----
SELECT group_concat(s ORDER BY id SEPARATOR '\''), if(g DIV 2 <=> 1, k, NULL) # note
FROM o WHERE date_add('2020-01-31', INTERVAL id MONTH) > 0 && !boss GROUP BY k WITH ROLLUP LIMIT 1, 2
