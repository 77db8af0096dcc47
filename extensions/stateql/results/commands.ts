import { count } from "../../shared/text.ts";
import { toolResult } from "../../shared/tool-result.ts";
import type { Desk } from "../desk.ts";
import { type Handler, type Input, queryOf, required } from "../input.ts";
import type { Result } from "./handles.ts";
import { headline, indexesOf, page, preview, sizeText, summaryText } from "./present.ts";

const resultOf = (desk: Desk, input: Input) => desk.handles().get(required(input, "handle"));

async function previewOf(desk: Desk, result: Result | undefined) {
	if (!result) return toolResult("It gave no columns.");
	return toolResult(await preview(result, await desk.mask()), `${result.handle}: ${sizeText(result)}`);
}

export const query: Handler = async (desk, input, limits) => {
	const [connection, asked] = [desk.connection(input), queryOf(input)];
	const origin = { database: connection.label, sql: asked.sql };
	return previewOf(desk, await desk.keep(origin, (to) => connection.use(limits, (call) => call("read", asked, to))));
};

export const inspect: Handler = async (desk, input, limits) =>
	toolResult(
		await desk.connection(input).use(limits, (call) => call("inspect", input.table || undefined, input.offset)),
	);

export const filter: Handler = async (desk, input, limits) => {
	const from = resultOf(desk, input);
	const conditions = input.where
		?.map(({ column, op, value }) => `${column} ${op} ${JSON.stringify(value)}`)
		.join(" and ");
	const sql = [
		from.handle,
		conditions && `where ${conditions}`,
		input.sort?.length && `sorted by ${input.sort.join(", ")}`,
	];
	const result = await desk.keep({ database: from.database, sql: sql.filter(Boolean).join(" ") }, async (to) => {
		const shape = await desk.analyse(limits, (call) => call("select", from, input, to));
		return shape && { ...shape, cut: shape.cut ?? from.cut };
	});
	return previewOf(desk, result);
};

export const rows: Handler = async (desk, input) => {
	if (input.where?.length || input.sort?.length) throw new Error("rows only pages. Use filter for where and sort.");
	return toolResult(await page(resultOf(desk, input), input, await desk.mask()));
};

export const countRows: Handler = async (desk, input, limits) => {
	const result = resultOf(desk, input);
	if (!input.where?.length) return toolResult(headline(result));
	const matches = await desk.analyse(limits, (call) => call("countRows", result, input.where));
	return toolResult(`${count(matches, "match", "matches")} in ${headline(result)}`);
};

export const summary: Handler = async (desk, input, limits) => {
	if (input.where?.length) throw new Error("summary takes a whole result. Use filter first.");
	const result = resultOf(desk, input);
	const indexes = indexesOf(result, input.columns);
	const summaries = await desk.analyse(limits, (call) => call("summarise", result, indexes));
	return toolResult(summaryText(result, indexes, summaries, await desk.mask()));
};

export const alias: Handler = async (desk, input) => {
	const result = desk.handles().alias(required(input, "handle"), required(input, "name"));
	return toolResult(`${result.alias} is ${result.handle}.`);
};
