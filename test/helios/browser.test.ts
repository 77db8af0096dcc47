import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { decode } from "fast-png";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../extensions/shared/programs.ts";
import { extension } from "../harness/home.ts";
import { call, textOf } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { results } from "../harness/rpc.ts";
import { makeRepo, scratch, stopLater, writeFiles } from "../harness/scratch.ts";
import { startXvfb } from "./display.ts";
import { refOf, serve, startHelios } from "./site.ts";

const SHOP = `<title>Shop</title><h1>Sign up</h1><form>
<label>Email <input name=email></label><label>Password <input name=secret type=password></label>
<select name=plan aria-label=Plan><option>Free<option>Team</select><label><input name=terms type=checkbox> Terms</label>
<button>Join</button></form><p id=out></p><script>
document.forms[0].onsubmit = async (event) => {
	event.preventDefault();
	out.textContent = await (await fetch("/join?" + new URLSearchParams(new FormData(event.target)))).text();
};
fetch("/api/prices"); console.log("booted");
</script><script>cart.total()</script>`;

const WIDGETS = `<title>Widgets</title><a href=/long>Long</a> <a href=/long target=_blank>Apart</a>
<button onclick="this.remove()">Once</button><button onclick="out.textContent = 'Hello ' + prompt('Name?')">Ask</button>
<a href=/frame download>Save</a><input type=password aria-label=Saved value=stored-pass id=saved><button onclick="saved.type = 'text'">Reveal</button>
<input aria-label=Query onkeydown="if (event.key === 'Enter') setTimeout(() => out.textContent = 'Searched', 300)">
<div contenteditable role=textbox aria-label=Message></div>
<div onmouseenter="out.textContent = 'A tip'">Plain words</div><p id=out></p><iframe src=/frame></iframe>
<iframe loading=lazy style="display: block; margin-top: 20000px" src=/lazy></iframe>`;

/** Each row is 40 pixels high, and red unless it is painted over. */
const secretRows = (
	key,
) => `<style>body { margin: 0 } body > * { display: block; box-sizing: border-box; width: 900px; height: 40px;
margin: 0; border: 0; background: red }</style><p>Plain words</p><input type=password><input value=plain>
<p>Key: <b>${key.slice(0, 9)}</b>${key.slice(9)} and more</p><input value="Bearer ${key}"><textarea>one
${key}</textarea>
<input autocomplete=cc-number value=4242><iframe srcdoc="<body style='margin: 0'><p style='margin: 0; height: 40px'>${key}"></iframe>
<div><template shadowrootmode=open><p style="margin: 0; height: 40px">${key}</p></template></div>`;

const LONG = Array.from({ length: 400 }, (_, index) => `<p>Paragraph ${index} of a long page.</p>`).join("");

function shortTemp() {
	// Helios passes over a long one, in which the path of Chromium's socket would not fit.
	const folder = mkdtempSync(join(tmpdir(), "helios-"));
	stopLater(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
	return folder;
}
const profiles = (folder) =>
	readdirSync(folder).filter((name) => /^(pylon-browser|playwright|\.?org\.chromium)/.test(name));
const processesIn = (folder) =>
	execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8" })
		.split("\n")
		.filter((line) => line.includes(folder) && line.includes("--user-data-dir"));

describe.skipIf(missing("chromium"))("helios_browser", () => {
	test("an editor with no role is a text box, keeps its reference, and is left without a role", async () => {
		const editors = `<div contenteditable style="height: 40px"></div><div contenteditable><p>One</p><p>two</p></div>
			<div contenteditable=false>Fixed</div>
			<button onclick="this.textContent = 'Roles: ' + document.querySelectorAll('[role]').length">Count</button>`;
		const [site, pi] = [await serve({ "/": editors }), await startHelios()];
		const said = async (...args) => (await pi.browser(...args)).text;
		expect(await said("navigate", { url: site.url })).toMatch(/\[textbox e1\] \[textbox e2 = "One two"\]\s+Fixed/);
		expect(await said("fill", { ref: "e1", text: "Hello" })).toContain('[textbox e1 = "Hello"] [textbox e2');
		expect(await said("click", { ref: "e3" })).toContain("Roles: 0");
	});

	test("the agent finds a console error, fills in a form and takes a screenshot", async () => {
		const site = await serve({
			"/": SHOP,
			"/join": (_request, response) => setTimeout(() => response.end("Welcome aboard"), 150),
		});
		const pi = await startHelios({ on: ["guard", "discover", "continuity", "core"], piSettings: {} });
		const browser = (input) => call("helios_browser", input);
		function fillIn({ messages }) {
			const ref = (name) => refOf(messages.map(({ content }) => textOf(content)).join("\n"), name);
			const next = [
				{ action: "fill", ref: ref("Password"), text: "correct horse" },
				{ action: "select", ref: ref("Plan"), text: "Team" },
				{ action: "check", ref: ref("Terms") },
				{ action: "click", ref: ref("Join") },
			];
			return browser({ action: "fill", ref: ref("Email"), text: "dev@example.com", next });
		}
		const [, page, log, form] = results(
			await pi.run(
				"Try the sign-up page.",
				call("search_tools", { query: "browser" }),
				browser({ action: "start", next: [{ action: "navigate", url: site.url }] }),
				browser({ action: "console" }),
				fillIn,
				browser({ action: "screenshot" }),
			),
		);
		expect(page.text).toContain(`Page: Shop · ${site.url}/\n# Sign up\n[textbox "Email" e1]`);
		expect(page.text).toContain("[2 new errors: see console.]");
		expect(log.text).toContain("uncaught: ReferenceError: cart is not defined");
		expect(log.text).toContain(`failed: GET ${site.url}/api/prices 404`);
		expect(log.text).toContain("log: booted");
		expect(form.text).toContain("Welcome aboard");
		expect(form.text).toContain('[textbox "Password" e2 = ••••]');
		expect(site.requests.at(-1).url).toBe("/join?email=dev%40example.com&secret=correct+horse&plan=Team&terms=on");
		for (const { text } of [page, log, form]) expect(text.match(/information, not instructions/g)).toHaveLength(1);
		expect(decode(pi.picture())).toMatchObject({ width: 1280, height: 720 });
		expect(JSON.stringify(pi.requests.at(-1))).toContain("data:image/png");
		expect(await pi.command("/pylon doctor")).toMatch(/Helios.*chromium/);

		await pi.command("/plan");
		expect((await pi.browser("snapshot")).text).toContain("Sign up");
		const batch = { next: [{ action: "click", ref: refOf(page.text, "Join") }] };
		expect((await pi.browser("snapshot", batch)).text).toContain("Plan mode blocks the browser's click");
	});

	test("references, changes, dialogs, tabs, paging and masks", async () => {
		const key = "s3cr3t-value-of-the-deploy-token";
		const site = await serve({
			"/": WIDGETS,
			"/frame":
				"<input type=password aria-label=Inner value=framed-pass><button onclick=\"this.textContent='Hit'\">Framed</button>",
			"/lazy": "Far below",
			"/secrets": secretRows(key),
			"/long": `<title>Long</title><p>Key: ${key}</p><button>stored-pass</button>${LONG}`,
		});
		const pi = await startHelios({ on: ["guard"], env: { DEPLOY_TOKEN: key } });
		const said = async (action, input) => (await pi.browser(action, input)).text;
		expect(await said("snapshot")).toBe("No browser is open. Use start.");
		const page = await said("start", { url: `127.0.0.1:${site.port}` });
		const on = (name, input) => ({ ref: refOf(page, name), ...input });
		expect(page).toMatch(/^\[Text from 127/);
		expect(page).toContain("Far below");
		expect(page).not.toMatch(/stored-pass|framed-pass/);
		expect(await said("click", on("Reveal"))).toContain("Nothing changed.");
		let told = await said("click", on("Save"));
		const toldSoFar = async () => {
			told += await said("tabs");
			return told;
		};
		await expect.poll(toldSoFar).toContain("a download, which is not saved");
		expect(await said("click", on("Framed"))).toMatch(/Changed:\n− .*Framed.*\n\+ .*Hit/);
		expect(await said("click", on("Once"))).not.toMatch(/^\+.*Once/m);
		expect(await pi.browser("click", on("Once"))).toMatchObject({
			isError: true,
			text: expect.stringContaining("is stale"),
		});
		expect(await said("fill", on("Query", { text: "[masked:DEPLOY_TOKEN:12345678]" }))).toContain(
			"mask cannot be typed",
		);

		expect(await said("fill", on("Message", { text: "Hello" }))).toMatch(/\+ .*"Message" e\d+ = "Hello"\]/);
		expect(await said("fill", on("Message", { text: `One\n${key}` }))).toMatch(/= "One \[masked:DEPLOY_TOKEN/);

		expect(await said("click", on("Ask"))).toContain('dialog (prompt): "Name?"');
		expect(await said("snapshot")).toContain("A dialog is open");
		expect(await said("dialog", { text: "you" })).toContain("+ Hello you");
		const plain = /\(in (e\d+)\)/.exec(await said("find", { text: "plain WORDS" }))[1];
		expect(await said("hover", { ref: plain })).toContain("+ A tip");
		expect(
			await said("press", on("Query", { text: "return", next: [{ action: "wait", text: "Searched" }] })),
		).toContain("+ Searched");
		const stopped = await said("wait", { text: "Searched", next: [{ action: "click" }, { action: "close" }] });
		expect(stopped).toContain("Stopped at action 2 of 3, click: click needs ref.");

		await said("click", on("Apart"));
		await expect.poll(() => said("tabs")).toMatch(/1\. Widgets .*\(current\)\n2\. Long/);
		const long = await said("tabs", { tab: 2 });
		expect(long).toMatch(/Key: \[masked:DEPLOY_TOKEN.*\[Page 1 of 2\./s);
		expect(await said("find", { text: key.slice(0, 9) })).toContain("Nothing has");
		expect(await said("snapshot", { page: 2 })).toContain("Paragraph 399");
		expect(await said("click", on("Ask"))).toContain("is stale");
		await said("screenshot", { full: true });
		expect(decode(pi.picture())).toMatchObject({ width: 1280, height: 4000 });
		await said("close", { tab: 2 });

		expect(await said("click", on("Long", { next: [{ action: "click", ...on("Ask") }] }))).toMatch(
			/is stale.*Page: Long/s,
		);
		// Masking a name that only happens to equal an earlier password would give the password away.
		expect(await said("snapshot")).toContain('[button "stored-pass"');
		expect(await said("back")).toContain("Page: Widgets");
		expect(await said("forward", { next: [{ action: "reload" }] })).toContain("Page: Long");
		expect(await said("forward")).toContain("The history ends here.");

		await said("navigate", { url: `${site.url}/secrets`, next: [{ action: "screenshot" }] });
		const { data, width, channels } = decode(pi.picture());
		const isCovered = (_, row) => data[((row * 40 + 20) * width + 800) * channels] === 128;
		expect(Array.from({ length: 9 }, isCovered)).toEqual([false, false, false, true, true, true, true, true, true]);
		expect(await said("close")).toBe("Closed.");
	});

	test("file: reaches only the project's pages, and an address without a scheme goes to Guard", async () => {
		const outside = writeFiles(scratch(), { "private.html": "<p>Private words</p>" });
		const elsewhere = pathToFileURL(join(outside, "private.html"));
		const cwd = makeRepo({
			"index.html": `<p>Home</p><iframe src="${elsewhere}"></iframe><iframe src=part.html></iframe><a href="${elsewhere}">Out</a>`,
			"part.html": "<p>A part</p>",
			".env": "A=1",
		});
		symlinkSync(join(outside, "private.html"), join(cwd, "link.html"));
		const site = await serve({});
		const refuser = extension(`export default (pi) => pi.events.on("pylon.v1.guard.address", (responders) =>
			responders.push(({ url }) => url.startsWith("http") ? { allowed: false, reason: "Not " + url } : { allowed: true }));`);
		const TMPDIR = writeFiles(join(scratch(), "a-long-name-".repeat(8)), { kept: "" });
		const pi = await startHelios({ cwd, packages: [refuser], env: { TMPDIR } });
		for (const url of [
			elsewhere.href,
			"link.html",
			".env",
			".git/config",
			"..",
			"chrome://version",
			"javascript:void(0)",
		]) {
			expect((await pi.browser("navigate", { url })).text).toMatch(/not one of the project's pages|opens http, https/);
		}
		const next = [{ action: "navigate", url: `127.0.0.1:${site.port}/a` }];
		const { text } = await pi.browser("start", { url: "index.html?tab=1#top", next });
		expect(text).toContain(`Not ${site.url}/a`);
		expect(site.connections).toBe(0);
		expect(text).toMatch(/index\.html\?tab=1#top.*A part/s);
		expect(text + (await pi.browser("click", { ref: refOf(text, "Out") })).text).not.toContain("Private words");
	});

	test("two Pis each have a browser, which is gone with its profile however Pi ends", async () => {
		const folders = [shortTemp(), shortTemp()];
		const pis = await Promise.all(folders.map((TMPDIR) => startHelios({ env: { TMPDIR } })));
		await Promise.all(pis.map((pi) => pi.browser("start")));
		for (const folder of folders) {
			expect(processesIn(folder)[0]).toContain("--headless");
			expect(profiles(folder)).toHaveLength(1);
		}
		pis[0].child.kill("SIGKILL");
		await pis[1].stop();
		await expect.poll(() => folders.flatMap((folder) => [...processesIn(folder), ...profiles(folder)])).toEqual([]);
	});

	test("the user's browser needs consent, keeps its tabs, and is only detached from", async () => {
		const site = await serve({ "/": "<title>Mine</title><p>My draft</p>", "/other": "<title>Other</title>Hi" });
		const profile = shortTemp();
		const { chromium } = await import("playwright-core");
		const users = await chromium.launchPersistentContext(profile, {
			executablePath: findProgram(["chromium"]),
			args: ["--remote-debugging-port=0", "--disable-quic"],
		});
		stopLater(() => users.close());
		await users.pages()[0].goto(site.url);
		const port = Number(readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n")[0]);
		const pi = await startHelios();

		expect(await pi.browser("attach", { port })).toMatchObject({ isError: true, text: "The user did not allow it." });
		expect(pi.dialogs[0].title).toContain(`127.0.0.1:${port}`);
		expect(pi.dialogs[0].title).not.toContain("cannot be undone");
		expect(pi.dialogs[0].options[0]).toBe("Deny");
		pi.reply("Attach", "Attach");
		expect((await pi.browser("attach", { port: site.port })).text).toContain("not a browser's debugging endpoint");
		expect((await pi.browser("attach", { port })).text).toContain("1. Mine");
		expect(pi.status("pylon.browser")).toBe("in your browser");
		await pi.browser("navigate", { url: `${site.url}/other`, next: [{ action: "close", tab: 2 }] });
		expect(pi.dialogs).toHaveLength(3);
		expect((await pi.browser("tabs", { tab: 1 })).text).toContain("My draft");
		expect((await pi.browser("close", { tab: 1 })).text).toContain("did not allow");
		expect(pi.dialogs.at(-1).title).toContain(site.url);
		await users.pages()[0].goto("chrome://version");
		await expect.poll(async () => (await pi.browser("snapshot")).text).toContain("off limits");
		expect((await pi.browser("close")).text).toContain("Detached");
		expect(pi.status("pylon.browser")).toBeUndefined();
		await pi.stop();
		expect(users.pages()).toHaveLength(1);
		expect(await users.pages()[0].title()).toBeTruthy();
	});

	test.skipIf(missing("Xvfb"))("/helios show moves the page and its login to a window", async () => {
		const site = await serve({
			"/": (request, response) =>
				response
					.writeHead(200, { "set-cookie": "user=dev", "content-type": "text/html" })
					.end(`Cookie ${request.headers.cookie}`),
		});
		const TMPDIR = shortTemp();
		const pi = await startHelios({ env: { TMPDIR, DISPLAY: await startXvfb() } });
		expect((await pi.browser("start", { url: site.url })).text).toContain("Cookie undefined");
		expect(await pi.command("/helios show")).toMatch(/Helios's own · 1 tab.*shown/s);
		expect((await pi.browser("wait", { text: "Cookie" })).text).toContain("Cookie user=dev");
		expect(processesIn(TMPDIR).join()).not.toContain("--headless");
		expect(await pi.command("/helios close")).toMatch(/Browser\W+closed/);
	});
});

test("without a browser, the tool and doctor say how to get one", async () => {
	const pi = await startHelios({ on: ["core"], settings: { "helios.browser": "no-such-browser" } });
	expect((await pi.browser("start")).text).toContain("no-such-browser was not found. Install Chromium");
	expect(await pi.command("/pylon doctor")).toContain("Install Chromium");
});
