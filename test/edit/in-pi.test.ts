import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { isTrainedOnPatches } from "../../extensions/edit/tools.ts";
import { revisionTag } from "../../extensions/shared/numbered.ts";
import { extension, only } from "../harness/home.ts";
import { call, tokens } from "../harness/model.ts";
import { results, startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
import { latin1, patchOf, tagIn } from "./workbench.ts";

const TEXT = Array.from({ length: 60 }, (_, index) => `line ${index + 1}\n`).join("");
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const start = ({ packages = [], ...options } = {}) =>
	startPi({
		cwd: makeRepo({ a: TEXT, old: latin1("caf\xe9\r\nx\r\n"), "pixel.png": Buffer.from(PIXEL, "base64") }),
		packages: [only("core", "edit"), ...packages],
		...options,
	});
const contentOf = (pi, path) => readFileSync(join(pi.cwd, path), "latin1");
const toolsOf = (pi) =>
	Object.fromEntries(pi.requests.at(-1).tools.map((tool) => [(tool.function ?? tool.custom).name, tool]));
const replaceLine = (tag, start, newText) => ({ path: "a", tag, edits: [{ start, newText }] });

const PROBE = extension(`export default (pi) => {
	const ask = (name, ...question) => {
		const responders = [];
		pi.events.emit("pylon.v1." + name, responders);
		return responders[0](...question);
	};
	pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
	pi.registerCommand("goto", { handler: (id, ctx) => ctx.navigateTree(id) });
	pi.registerCommand("preview", { handler: async (json, ctx) => ctx.ui.notify(JSON.stringify(await ask("edit.preview", ...JSON.parse(json), ctx))) });
	pi.registerCommand("child", { handler: async (cwd, ctx) => {
		const { createAgentSession, DefaultResourceLoader, getAgentDir, SessionManager } = await import("@earendil-works/pi-coding-agent");
		const resourceLoader = new DefaultResourceLoader({ cwd, agentDir: getAgentDir(), noExtensions: true });
		await resourceLoader.reload();
		const customTools = await ask("edit.tools", "gpt-5");
		const { session } = await createAgentSession({ cwd, resourceLoader, customTools, sessionManager: SessionManager.inMemory(cwd) });
		await session.prompt("Work.");
		session.dispose();
	} });
}`);

test("what was shown follows /reload, /tree and resume", async () => {
	const pi = await start({ packages: [PROBE] });
	await pi.run("Hello.");
	const beforeRead = (await pi.entries()).at(-1).id;
	const tag = tagIn((await pi.call("read", { path: "a", limit: 30 })).text);
	const afterRead = (await pi.entries()).at(-1).id;

	await pi.command(`/goto ${beforeRead}`);
	expect((await pi.call("edit", replaceLine(tag, 20, "x"))).text).toContain("not been shown line 20");
	await pi.command(`/goto ${afterRead}`);
	await pi.command("/again");
	const edited = await pi.call("edit", replaceLine(tag, 2, "two\n2b"));
	await pi.stop();

	const resumed = await startPi({ world: pi.world, args: ["--continue"] });
	const refused = await resumed.call("edit", replaceLine(tagIn(edited.text), 50, "x"));
	expect(refused).toMatchObject({ isError: true, text: expect.stringContaining("50|line 49") });
	const edits = [31, 50].map((start) => ({ start, newText: "x" }));
	await resumed.call("edit", { path: "a", tag: tagIn(refused.text), edits });
	expect(contentOf(pi, "a")).toBe(TEXT.replace("line 2", "two\n2b").replace(/line (30|49)/g, "x"));
});

test("calls in one message share a tag and take effect in order; images, scripts and Pi's form work", async () => {
	const pi = await start({ piSettings: { defaultTools: ["read", "edit", "write", "codemode"] } });
	const tag = tagIn((await pi.call("read", { path: "a" })).text);
	const calls = [replaceLine(tag, 1, "a\nb"), replaceLine(tag, 3, "c"), replaceLine(tag, 3, "clash")].map((args) => ({
		name: "edit",
		args,
	}));
	expect(results(await pi.run("Edit.", { calls })).map(({ isError }) => isError)).toEqual([false, false, true]);
	expect(contentOf(pi, "a")).toMatch(/^a\nb\nline 2\nc\nline 4\n/);

	await pi.call("edit", { path: "old", edits: JSON.stringify([{ oldText: "x", newText: "y" }]) });
	expect(contentOf(pi, "old")).toBe("caf\xe9\r\ny\r\n");
	await pi.call("read", { path: "pixel.png" });
	expect(JSON.stringify(pi.requests.at(-1).messages)).toContain("data:image/png;base64");

	const code = `const text = await tools.read({ path: "a", limit: 2 });
		await tools.edit({ path: "old", edits: [{ oldText: "y", newText: text.slice(0, 3) }] });
		await tools.apply_patch({ patch: ${JSON.stringify(patchOf("*** Add File: b", "+b"))} });`;
	expect((await pi.call("codemode", { code })).isError).toBe(false);
	expect([contentOf(pi, "old"), contentOf(pi, "b")]).toEqual(["caf\xe9\r\na\r\nb\r\n", "b\n"]);
});

test("numbering costs no prompt tokens over bare Pi, and can be turned off", async () => {
	const [pi, bare] = await Promise.all([start(), startPi({ packages: [] })]);
	await Promise.all([pi.run("Hello."), bare.run("Hello.")]);
	expect(tokens(pi.requests[0])).toBeLessThanOrEqual(tokens(bare.requests[0]));
	expect(Object.keys(toolsOf(pi))).toEqual(Object.keys(toolsOf(bare)));
	expect(await pi.command("/pylon doctor")).toContain("line numbers on · apply_patch deferred");

	await pi.command("/pylon settings edit.numbered off");
	const read = await pi.call("read", { path: "a" });
	expect([read.text, read.details.view.tag]).toEqual([TEXT, revisionTag(TEXT)]);
	expect(toolsOf(pi).edit.function.parameters.properties).not.toHaveProperty("tag");
	expect((await pi.call("edit", { path: "old", edits: [{ oldText: "x", newText: "y" }] })).text).toBe("Edited old.");
	expect(contentOf(pi, "old")).toBe("caf\xe9\r\ny\r\n");
});

test("apply_patch is a grammar tool for the models trained on it, and only for those", async () => {
	const trained = ["gpt-4.1", "openai/gpt-5.3-codex", "global.openai.gpt-6-sol", "codex-mini-latest", "gpt-oss-20b"];
	expect(
		[...trained, "gpt-4o", "gpt-35-turbo", "claude-opus-4", "main"].filter((id) => isTrainedOnPatches(id)),
	).toEqual(trained);
	const provider =
		extension(`export default (pi) => pi.on("session_start", (_, { model }) => pi.registerProvider("other", {
		baseUrl: model.baseUrl, api: model.api, apiKey: "none",
		models: [{ ...model, id: "gpt-5", compat: { supportsOpenAIGrammarTools: true } }],
	}))`);
	const pi = await start({ packages: [provider] });
	// Pi lists a new provider's models a moment after it is registered.
	await vi.waitFor(() => pi.send({ type: "set_model", provider: "other", modelId: "gpt-5" }), 10_000);
	await pi.call("apply_patch", { patch: patchOf("*** Update File: old", "-x", "+y") });
	expect(contentOf(pi, "old")).toBe("caf\xe9\r\ny\r\n");
	expect(JSON.stringify(toolsOf(pi).apply_patch)).toContain('"syntax":"lark"');
	await pi.send({ type: "set_model", provider: "script", modelId: "main" });
	await pi.run("Hello.");
	expect(toolsOf(pi)).not.toHaveProperty("apply_patch");
});

test.each([
	[{ model: { id: "gpt-5" }, piSettings: { defaultModel: "gpt-5" } }, true],
	[{ model: { id: "gpt-5" }, piSettings: { defaultModel: "gpt-5", defaultTools: ["-apply_patch"] } }, false],
	[{ piSettings: { defaultTools: ["read", "apply_patch"] } }, true],
])("with %j, apply_patch is offered: %s", async (options, offered) => {
	const pi = await start(options);
	await pi.run("Hello.");
	expect("apply_patch" in toolsOf(pi)).toBe(offered);
});

test("tools that the user switched off stay off, and another extension keeps its own", async () => {
	const other = extension(`export default (pi) => pi.registerTool({ name: "read", label: "read", description: "Theirs",
		parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "theirs" }] }) })`);
	const pi = await start({
		packages: [other],
		piSettings: { defaultTools: ["read"], defaultModel: "gpt-5" },
		model: { id: "gpt-5" },
	});
	expect((await pi.call("read", {})).text).toBe("theirs");
	expect(Object.keys(toolsOf(pi))).toEqual(["read"]);
	expect(await pi.command("/pylon doctor")).toContain("Another extension provides read");
});

test("others get a change's diff beforehand, and tools for a child in its own folder", async () => {
	const pi = await start({ packages: [PROBE] });
	const preview = async (...question) => JSON.parse(await pi.command(`/preview ${JSON.stringify(question)}`));
	const diff = " 1 caf\ufffd\n-2 x\n+2 y";
	expect(await preview("edit", { path: "old", edits: [{ oldText: "x", newText: "y" }] })).toEqual({ diff });
	expect(await preview("apply_patch", { patch: patchOf("*** Update File: old", "-x", "+y") })).toEqual({ diff });
	expect(await preview("write", { path: "new", content: "a\n" })).toEqual({ diff: "+1 a" });
	expect(await preview("edit", replaceLine(revisionTag(TEXT), 1, "x"))).toEqual({
		error: "you have not been shown line 1",
	});
	expect(contentOf(pi, "old")).toBe("caf\xe9\r\nx\r\n");

	const cwd = makeRepo({ a: "child\n" });
	const steps = [call("read", { path: "a" }), call("edit", replaceLine(revisionTag("child\n"), 1, "edited"))];
	await pi.command(
		`/child ${cwd}`,
		...steps,
		call("apply_patch", { patch: patchOf("*** Update File: a", "+patched") }),
	);
	expect([contentOf({ cwd }, "a"), contentOf(pi, "a")]).toEqual(["edited\npatched\n", TEXT]);
});

test("without Focus, Pi draws the read and the diff", async () => {
	const terminal = await startTerminal({ cwd: makeRepo({ a: TEXT }), packages: [only("edit")] });
	await terminal.submit(
		"Edit.",
		call("read", { path: "a" }),
		call("edit", replaceLine(revisionTag(TEXT), 20, "twenty")),
	);
	expect(await terminal.see("Done.")).toMatch(/read a[\s\S]*edit a[\s\S]*-20 line 20\s+\+20 twenty/);
});
