import type { Static } from "typebox";
import type { ToolResult } from "../shared/tool-result.ts";
import type { Limits } from "./connect/connection.ts";
import type { Desk } from "./desk.ts";
import type { StateqlParameters } from "./index.ts";
import type { Query } from "./sql/affected.ts";
import type { Parameter } from "./sql/statement.ts";

/** A call of the tool, or with `byUser` the same from `/stateql`. */
export type Input = Static<StateqlParameters> & { byUser?: true };

export type Handler = (desk: Desk, input: Input, limits: Limits) => Promise<ToolResult>;

export function required(input: Input, key: "sql" | "handle" | "name" | "profile"): string {
	const value = input[key];
	if (!value) throw new Error(`${input.command} needs ${key}.`);
	return value;
}

export function queryOf(input: Input): Query {
	const params = (input.params ?? []) as Parameter[];
	const rounded = params.findIndex((value) => Number.isInteger(value) && !Number.isSafeInteger(value));
	if (rounded >= 0)
		throw new Error(`Parameter ${rounded + 1} has more digits than a JSON number keeps. Pass it as a string.`);
	return { sql: required(input, "sql"), params };
}
