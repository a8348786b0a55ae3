-- Settings that send a statement down other paths.

SET enable_{seqscan|seqscan|indexscan|bitmapscan|indexonlyscan|sort|hashagg|material|tidscan|partition_pruning|incremental_sort} = off;

SET enable_seqscan = off;
SET enable_{bitmapscan|indexscan} = off;

SET enable_{hashjoin|mergejoin} = off;
SET enable_{nestloop|mergejoin|hashjoin} = off;

SET enable_partitionwise_{join|aggregate} = on;

SET {work_mem = 64|maintenance_work_mem = 1024|effective_io_concurrency = 0|default_statistics_target = 1};

SELECT set_config(name, 'on', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET min_parallel_index_scan_size = 0;
SET {parallel_leader_participation = off|work_mem = 64|max_parallel_workers = 0|enable_seqscan = off};

SET {geqo_threshold = 2|join_collapse_limit = 1|from_collapse_limit = 1|constraint_exclusion = on|cursor_tuple_fraction = 1};

SET plan_cache_mode = force_{generic|custom}_plan;

SET debug_print_{parse|rewritten|plan} = on;

SET log_min_messages = debug{1|5};

SET {log_statement = 'all'|log_min_duration_statement = 0|log_error_verbosity = verbose|log_temp_files = 0|trace_sort = on|log_executor_stats = on|track_functions = 'all'|track_io_timing = on};

SET {session_replication_role = replica|row_security = off|check_function_bodies = off|transform_null_equals = on|array_nulls = off|quote_all_identifiers = on|search_path = ''|search_path = pg_temp, public};

SET {datestyle = 'ISO, YMD'|datestyle = 'SQL, DMY'|datestyle = German|intervalstyle = sql_standard|intervalstyle = iso_8601|timezone = 'UTC+15'|extra_float_digits = -2|bytea_output = escape};

SET client_encoding = {UTF8|LATIN1|SJIS|GB18030|EUC_JP|BIG5};

SET {default_transaction_isolation = serializable|default_transaction_read_only = on|synchronous_commit = off|vacuum_freeze_min_age = 0|synchronize_seqscans = off};
