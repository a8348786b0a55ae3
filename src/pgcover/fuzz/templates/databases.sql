-- commands, storage, tablespaces, settings
CREATE ROLE regress_keeper;
CREATE DATABASE regression_other TEMPLATE template0;
ALTER DATABASE regression_other OWNER TO regress_keeper;
ALTER DATABASE regression_other SET work_mem = 100;
ALTER DATABASE regression_other RENAME TO regression_renamed;
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_space LOCATION '';
ALTER DATABASE regression_renamed SET TABLESPACE regress_space;
