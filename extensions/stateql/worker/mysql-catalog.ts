const from = (table: string) => `FROM information_schema.${table} WHERE table_schema = database()`;

export const CATALOG = {
	tables: `SELECT table_name, if(table_type = 'VIEW', 'VIEW', '') ${from("tables")} ORDER BY 1`,
	columns: `SELECT table_name, concat_ws(' ', column_name, column_type, if(is_nullable = 'NO', 'NOT NULL', NULL),
			concat('DEFAULT ', nullif(column_default, 'NULL')), nullif(extra, ''))
		${from("columns")} ORDER BY ordinal_position`,
	keys: `SELECT table_name, concat(if(constraint_name = 'PRIMARY', 'PRIMARY', 'FOREIGN'), ' KEY (',
			group_concat(column_name ORDER BY ordinal_position SEPARATOR ', '), ')', coalesce(concat(' REFERENCES ',
			max(referenced_table_name), '(', group_concat(referenced_column_name ORDER BY ordinal_position SEPARATOR ', '), ')'), ''))
		${from("key_column_usage")} AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)
		GROUP BY table_name, constraint_name ORDER BY 2 DESC`,
	indexes: `SELECT table_name, concat(if(max(non_unique), 'INDEX ', 'UNIQUE '), index_name, ' (',
			group_concat(coalesce(column_name, 'expression') ORDER BY seq_in_index SEPARATOR ', '), ')')
		${from("statistics")} AND index_name <> 'PRIMARY' GROUP BY table_name, index_name`,
};

/** Each takes a list of names. */
export const ROUTINES = `SELECT routine_name, routine_definition FROM information_schema.routines
	WHERE routine_schema <> 'sys' AND routine_name IN (?)`;
export const VIEWS = `SELECT table_name, view_definition ${from("views")} AND table_name IN (?)`;
export const UNTRANSACTIONAL = `SELECT table_name ${from("tables")} AND table_name IN (?)
	AND engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO')`;

/** Built-in functions, and those of the usual plug-ins, that act outside the transaction or read the server's files. */
export const ACTING_FUNCTION =
	/^(get_lock|release_(all_)?locks?|load_file|nextval|setval|sys_(exec|eval|set)|spider_\w+|(group_replication|asynchronous_connection_failover|keyring_key|audit_log|version_tokens|service)_\w+)$/i;
/** What a stored function can do that no read-only transaction stops. */
export const ACTING_BODY = /\b(outfile|dumpfile|kill|set\s+(global|persist|session|@@))|@@(global|session)\.\w+\s*:?=/i;
/** What a rollback to a savepoint may not undo. */
export const WRITING =
	/\b(insert|replace)\b(?!\s*\()|\bdelete\b|(?<!\bfor\s+)\bupdate\b|\bnext\s+value\b|\.\s*nextval\b/i;
