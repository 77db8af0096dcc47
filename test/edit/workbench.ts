// The tools on a scratch folder and a real in-memory session, for tests that need no Pi process.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { editTool, patchTool, readTool } from "../../extensions/edit/tools.ts";
import { textOf } from "../harness/model.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

export const latin1 = (text) => Buffer.from(text, "latin1");
export const tagIn = (text) => /\[tag (\w+)\]/.exec(text)?.[1];
export const patchOf = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");

export function workbench(files, { numbered = true } = {}) {
	const cwd = writeFiles(scratch("edit"), files);
	process.env.PI_CODING_AGENT_DIR = scratch("agent");
	const sessionManager = SessionManager.inMemory(cwd);
	const tools = { read: readTool(numbered), edit: editTool(numbered), apply_patch: patchTool };

	async function run(toolName, input, signal) {
		const result = await tools[toolName]
			.execute("call", input, signal, undefined, { cwd, sessionManager })
			.catch((error) => ({ content: [{ type: "text", text: error.message }], isError: true }));
		sessionManager.appendMessage({ role: "assistant", content: [] });
		sessionManager.appendMessage({ role: "toolResult", toolName, ...result });
		sessionManager.appendMessage({ role: "assistant", content: [] });
		const text = textOf(result.content);
		return { text, tag: tagIn(text), details: result.details, isError: result.isError === true };
	}

	return {
		cwd,
		sessionManager,
		read: (path, range) => run("read", { path, ...range }),
		edit: (path, tag, ...edits) => run("edit", { path, tag, edits }),
		replace: (path, oldText, newText) => run("edit", { path, edits: [{ oldText, newText }] }),
		patch: (...lines) => run("apply_patch", { patch: patchOf(...lines) }),
		run,
		/** A file's bytes, one character each. */
		bytes: (path) => readFileSync(join(cwd, path), "latin1"),
	};
}

/** Every name under `folder`, with its mode and its bytes or target. */
export const snapshot = (folder) =>
	Object.fromEntries(
		readdirSync(folder, { recursive: true }).map((name) => {
			const path = join(folder, name);
			const stats = lstatSync(path);
			const content = stats.isSymbolicLink() ? readlinkSync(path) : stats.isFile() && readFileSync(path, "latin1");
			return [name, `${stats.mode.toString(8)} ${content}`];
		}),
	);

const word = fc.constantFrom("a", "b ", "\t", "  ", "$&", "}", "caf\xe9 ", "\xc3\xa9 ", "\xe2\x80\x9c", "1|", "@@");
const newLine = fc.array(fc.constantFrom("x", " ", "$1", "é", "+", "*** "), { maxLength: 3 }).map((it) => it.join(""));

/**
 * A file as some editor saved it, a change to it, and the bytes that must result, worked out line by line. Old lines
 * start with a number that makes them unique. Bytes are "latin1" strings.
 */
export const changedFile = fc
	.record({
		bom: fc.constantFrom("", "\xef\xbb\xbf"),
		endings: fc.constantFrom(["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r\n"]),
		finalNewline: fc.boolean(),
		rows: fc.array(
			fc.record({
				words: fc.array(word, { maxLength: 4 }),
				action: fc.constantFrom("keep", "keep", "replace", "insert"),
				lines: fc.array(newLine, { maxLength: 3 }),
			}),
			{ minLength: 2, maxLength: 25 },
		),
	})
	.map(({ bom, endings, finalNewline, rows }) => {
		const old = rows.map(({ words, action, lines }, index) => {
			const isOpen = index === rows.length - 1 && !finalNewline;
			const bytes = `<${index}>${words.join("")}`;
			return {
				number: index + 1,
				bytes,
				text: latin1(bytes).toString(),
				ending: endings[(isOpen ? index - 1 : index) % endings.length],
				action: action === "insert" && !lines.length ? "keep" : action,
				lines,
			};
		});
		const join = (lines) => {
			const open = !finalNewline && lines.at(-1)?.bytes;
			return (
				bom +
				lines.map(({ bytes, ending }, index) => bytes + (open && index === lines.length - 1 ? "" : ending)).join("")
			);
		};
		const written = old.flatMap((row) => {
			const added = row.lines.map((line) => ({ bytes: Buffer.from(line).toString("latin1"), ending: row.ending }));
			return { keep: [row], replace: added, insert: [row, ...added] }[row.action];
		});
		return { rows: old, before: join(old), after: join(written), mixed: endings.length > 1 };
	})
	.filter(({ before, after }) => before !== after);
