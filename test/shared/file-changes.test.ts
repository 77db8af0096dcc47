import { homedir } from "node:os";
import { join, win32 } from "node:path";
import { pathToFileURL } from "node:url";
import { createReadToolDefinition, createWriteToolDefinition } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import {
	changedPaths,
	fileChanges,
	resolveExistingPath,
	resolveToolPath,
	shortPath,
} from "../../extensions/shared/file-changes.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

test("paths resolve as in Pi's own tools", async () => {
	const names = ["shot 1\u202fPM.png", "e\u0301t", "l\u2019a", "a b", "c\u00a0d", "c d"];
	const cwd = writeFiles(scratch(), Object.fromEntries(names.map((name) => [name, join("/", name)])));
	const typed = [
		"shot 1 PM.png",
		"\u00e9t",
		"l'a",
		"a\u00a0b",
		"c\u00a0d",
		"x/../c d",
		pathToFileURL(join(cwd, "l'a")).href,
	];
	for (const path of typed) {
		const { content } = await createReadToolDefinition(cwd).execute("id", { path });
		expect(resolveExistingPath(path, cwd)).toBe(cwd + content[0].text);
	}
	let written;
	const operations = { mkdir: async () => undefined, writeFile: async (path) => (written = path) };
	for (const path of [...typed, "~/x", "~x", "@x", " x", `${homedir()}//y/`]) {
		await createWriteToolDefinition(cwd, { operations }).execute("id", { path, content: "" });
		expect(resolveToolPath(path, cwd)).toBe(written);
	}
});

test("says what a call adds, changes, moves and deletes", () => {
	const cwd = writeFiles(scratch(), { a: "" });
	const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => join(cwd, name));
	expect(["a", "b"].flatMap((path) => fileChanges("write", { path }, cwd))).toEqual([
		{ kind: "change", path: a },
		{ kind: "add", path: b },
	]);
	expect(fileChanges("edit", { path: "a" }, cwd)).toEqual([{ kind: "change", path: a }]);
	expect([...fileChanges("read", { path: "a" }, cwd), ...fileChanges("edit", {}, cwd)]).toEqual([]);
	const patch =
		"*** Begin Patch\r\n*** Update File: a\r\n*** Move to: b \r\n *** Delete File: text\r\n*** Add File: c\r\n*** Delete File: d\r\n";
	const changes = fileChanges("apply_patch", { patch }, cwd);
	expect(changes).toEqual([
		{ kind: "move", path: a, to: b },
		{ kind: "add", path: c },
		{ kind: "delete", path: d },
	]);
	expect(changedPaths(changes)).toEqual([a, b, c, d]);
});

test("a path is shortened only below the folder, and has forward slashes on Windows too", () => {
	expect(["/p/..a/b", "/q/a"].map((path) => shortPath(path, "/p"))).toEqual(["..a/b", "/q/a"]);
	const onWindows = ["c:\\P\\src\\a.ts", "C:\\q\\a", "D:\\p\\a"].map((path) => shortPath(path, "C:\\p", win32));
	expect(onWindows).toEqual(["src/a.ts", "C:/q/a", "D:/p/a"]);
});
