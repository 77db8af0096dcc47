import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { MANIFEST } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { results } from "../harness/rpc.ts";

export const CAPABILITIES = MANIFEST.pi.extensions.map((path) => basename(dirname(path)));

/** A small piece of work through each of Pi's four tools. */
export const WORK = [
	call("write", { path: "a.txt", content: "one\n" }),
	call("read", { path: "a.txt" }),
	call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] }),
	call("bash", { command: "echo three >> a.txt" }),
];

export const expectWorkDone = ({ cwd }) => expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("two\nthree\n");

export async function work(pi) {
	const events = await pi.run("Work.", ...WORK);
	expect(results(events).filter(({ isError }) => isError)).toEqual([]);
	expectWorkDone(pi);
	return events;
}
