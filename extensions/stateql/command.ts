import { existsSync } from "node:fs";
import { extname } from "node:path";
import type { Action, Command } from "../shared/commands.ts";
import type { Health } from "../shared/contract/core.ts";
import { resolveToolPath } from "../shared/file-changes.ts";
import { count, messageOf, reveal, shorten, textOf } from "../shared/text.ts";
import { ask } from "../shared/ui/ask.ts";
import { gridPage } from "../shared/ui/plain-dialog.ts";
import { report } from "../shared/ui/show.ts";
import type { Block, Grid } from "../shared/ui/views.ts";
import type { Desk } from "./desk.ts";
import type { Input } from "./input.ts";
import { historyBlocks, resultItem, statusBlocks } from "./overview.ts";
import { cellText, clip, isNumeric, titlesOf } from "./results/cells.ts";
import { readPage } from "./results/file.ts";
import type { Result } from "./results/handles.ts";
import { sizeText } from "./results/present.ts";
import { stateqlTool } from "./tool.ts";

const LONGEST_CELL = 10_000;
const EXPORT_SECONDS = 3600;

function gridOf(result: Result): Grid {
	const read = (offset: number, limit: number) => [...readPage(result.path, offset, limit)];
	const [first, titles] = [read(0, 1)[0], titlesOf(result.columns)];
	return {
		kind: "grid",
		title: `${result.handle}${result.cut ? ` (${sizeText(result)})` : ""} · ${result.sql}`,
		columns: result.columns.map((column, index) => ({
			title: titles[index] ?? "",
			align: isNumeric(first?.[index] ?? null, column) ? "right" : undefined,
		})),
		rowCount: result.rows,
		rows: async (offset, limit) =>
			read(offset, limit).map((row) =>
				row.map((cell) => reveal(shorten(cellText(clip(cell, LONGEST_CELL + 1)), LONGEST_CELL))),
			),
	};
}

async function open(desk: Desk, name: string) {
	const { host } = desk;
	const items = desk
		.handles()
		.list()
		.map((result) => ({ id: result.handle, label: resultItem(result).text, detail: resultItem(result).detail }));
	if (!name && items.length === 0) throw new Error("There are no results yet.");
	const picks = !name && items.length > 1 && host.ctx.hasUI;
	const handle = picks ? (await ask(host, { kind: "picker", title: "Results", items }))?.id : name || items[0]?.id;
	if (!handle) return;
	const grid = gridOf(desk.handles().get(handle));
	await (host.ctx.hasUI ? ask(host, grid) : report(host, await gridPage(grid)));
}

async function exportTo(desk: Desk, argument: string) {
	const [, name = "", typed = ""] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
	const result = desk.handles().get(name);
	const file = /^(csv|json|)$/i.test(typed)
		? `${name}.${typed.toLowerCase() || "csv"}`
		: typed.replace(/^(["'])(.*)\1$/, "$2");
	const [path, format] = [resolveToolPath(file, desk.host.ctx.cwd), extname(file).slice(1).toLowerCase()];
	if (format !== "csv" && format !== "json") throw new Error("Name a file that ends in .csv or .json.");
	if (existsSync(path)) throw new Error(`${path} exists, and was left as it is. Name another file.`);
	await desk.inTurn(() =>
		desk.analyse({ seconds: EXPORT_SECONDS }, (call) => call("exportResult", result, format, path)),
	);
	await report(desk.host, { title: `Exported ${sizeText(result)}, to ${path}`, tone: result.cut && "warning" });
}

function connectInput(desk: Desk, argument: string): Input {
	const [, named = "", write] = /^(.*?)(\s+--write)?$/s.exec(argument) ?? [];
	const isVariable = /^(\$\w+|[A-Z][A-Z\d_]*)$/.test(named);
	const key = desk.profiles().all().has(named) ? "profile" : isVariable ? "env" : "target";
	return { command: "connect", [key]: named.replace(/^(["'])(.*)\1$/, "$2"), read_only: write ? false : undefined };
}

export function stateqlCommand(desk: Desk): Command {
	const { host } = desk;
	const handles = () =>
		desk
			.handles()
			.list()
			.map(({ alias, handle }) => alias ?? handle);
	const show = (title: string, blocks: Block[]) =>
		report(
			host,
			blocks.length
				? { title, blocks }
				: { title: "Nothing yet. Ask the agent about a database, or use /stateql connect." },
		);
	const perform = async (input: Input) =>
		report(host, { title: textOf((await stateqlTool(desk, { ...input, byUser: true })).content) });
	const onConnection = (command: Input["command"], about: string): Action => ({
		about,
		usage: "[connection]",
		suggest: () => [...desk.connections.keys()],
		run: (connection) => perform({ command, connection }),
	});
	return {
		bare: { about: "Show connections, results and recent writes", run: () => show("StateQL", statusBlocks(desk)) },
		actions: {
			open: { about: "Look through a result", usage: "[handle]", suggest: handles, run: (name) => open(desk, name) },
			export: {
				about: "Write a result to a new CSV or JSON file",
				usage: "<handle> [file]",
				suggest: handles,
				run: (typed) => exportTo(desk, typed),
			},
			history: {
				about: "Show results and the receipts of writes",
				run: () => show("StateQL history", historyBlocks(desk)),
			},
			connect: {
				about: "Connect to a file, URL, $VARIABLE or profile",
				usage: "<target> [--write]",
				suggest: () => [...desk.profiles().all().keys()],
				run: (typed) => perform(connectInput(desk, typed)),
			},
			disconnect: onConnection("disconnect", "Close a connection"),
			commit: onConnection("commit", "Commit the open transaction"),
			rollback: onConnection("rollback", "Roll back the open transaction"),
			clear: {
				about: "Delete the stored results, and forget the passwords in memory",
				run() {
					// Forgetting its password would roll it back.
					const open = [...desk.connections.values()].find(({ transaction }) => transaction);
					if (open) throw new Error(`${open.name} has an open transaction. Commit or roll back first.`);
					desk.handles().expire(Number.MAX_SAFE_INTEGER);
					desk.passwords.forgetAll();
					return report(host, { title: "Results deleted and passwords forgotten." });
				},
			},
		},
	};
}

export async function health(desk: Desk): Promise<Health[]> {
	try {
		const results = existsSync(desk.folder()) ? desk.handles().list() : [];
		const megabytes = results.reduce((sum, { bytes }) => sum + bytes / 1e6, 0).toFixed(1);
		const text = `${count(desk.connections.size, "connection")}, ${count(results.length, "result")} (${megabytes} MB)`;
		return [{ state: "ok", text: process.env.STQL_HOME ? `${text} in STQL_HOME` : text }];
	} catch (error) {
		return [
			{ state: "failed", text: messageOf(error), fix: "Move that file away, or point STQL_HOME at another folder." },
		];
	}
}
