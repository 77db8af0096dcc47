const IS_USERS = "n.nspname !~ '^pg_|^information_schema$'";
const TABLES = `pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace AND ${IS_USERS}
	AND t.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT t.relispartition`;

export const CATALOG = {
	tables: `SELECT t.oid::regclass::text, CASE WHEN t.relkind IN ('v', 'm') THEN 'VIEW' ELSE '' END FROM ${TABLES} ORDER BY 1`,
	columns: `SELECT t.oid::regclass::text, concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
			CASE WHEN attnotnull THEN ' NOT NULL' END, CASE WHEN attidentity <> '' THEN ' IDENTITY' END,
			' DEFAULT ' || pg_get_expr(adbin, adrelid))
		FROM ${TABLES} JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped
		LEFT JOIN pg_attrdef ON adrelid = t.oid AND adnum = attnum ORDER BY attnum`,
	keys: `SELECT t.oid::regclass::text, pg_get_constraintdef(k.oid)
		FROM ${TABLES} JOIN pg_constraint k ON conrelid = t.oid AND contype IN ('p', 'f') ORDER BY contype DESC`,
	indexes: `SELECT t.oid::regclass::text, concat(CASE WHEN indisunique THEN 'UNIQUE ' ELSE 'INDEX ' END, indexrelid::regclass,
			regexp_replace(pg_get_indexdef(indexrelid), '^.*? USING(?: btree(?= ))?(?= \\(| (?!btree))', ''))
		FROM ${TABLES} JOIN pg_index ON indrelid = t.oid AND NOT indisprimary`,
};

/** Compiled functions that are marked volatile and only look. */
const HARMLESS = `random\\w* clock_timestamp timeofday current_query gen_random_\\w+ gen_salt uuid\\w+ currval lastval lo_get
	pg_sleep\\w* pg_\\w+_size pg_current_\\w+ pg_last_\\w+ pg_is_\\w+ pg_get_\\w+ pg_control_\\w+ pg_stat_get_\\w+ pg_show_\\w+
	pg_xact_\\w+ txid_status pg_partition_\\w+ pg_\\w*blocking_pids pg_lock_status pg_prepared_xact pg_sequence_last_value
	pg_\\w*collation_actual_version pg_jit_available pg_notification_queue_usage pg_ls_waldir pg_stat_statements(_info)?
	pg_buffercache_(pages|summary|usage_counts) pgstat\\w+ pg_relpages pgp_\\w+`;
/** Not marked volatile, yet they run SQL that they are given as text. */
const RUN_TEXT = "crosstab\\d? connectby xpath_table";
const anyOf = (names: string) => `'^(${names.split(/\s+/).join("|")})$'`;

/** Takes the names called, then all names. A function in C, or an untrusted language, acts if it is marked volatile. */
export const ROUTINES = `SELECT proname AS name, CASE WHEN lanpltrusted THEN pg_get_functiondef(p.oid) END AS body
	FROM pg_proc p JOIN pg_language l ON l.oid = prolang
	WHERE proname = ANY($1::name[]) AND prokind IN ('f', 'p') AND NOT 'internal'::regtype = ANY(proargtypes)
		AND (lanpltrusted OR proname ~ ${anyOf(RUN_TEXT)} OR (provolatile = 'v' AND proname !~ ${anyOf(HARMLESS)}))
	UNION ALL SELECT relname, pg_get_viewdef(t.oid) FROM pg_class t JOIN pg_namespace n ON n.oid = relnamespace
	WHERE relname = ANY($2::name[]) AND relkind = 'v' AND ${IS_USERS}`;
