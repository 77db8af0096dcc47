import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeWorld, only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { runPi, startPi } from "../harness/rpc.ts";
import { startTerminal } from "../harness/terminal.ts";

const ASKER = join(import.meta.dirname, "asker.ts");
const packages = [only("focus", "core"), ASKER];
const FOCUS_BLUE = "38;2;130;180;240";
const card = (title) => ({
	asker: "Guard",
	title,
	body: [{ kind: "code", text: "git push" }],
	choices: [{ id: "once", label: "Allow once" }],
	dangerous: true,
	guidance: true,
});

describe.skipIf(missing("tmux"))("in a terminal", () => {
	test("the first start has the header, footer, theme and one hint, and leaves Pi's settings alone", async () => {
		const terminal = await startTerminal({ packages });
		const screen = await terminal.see("New to Pylon?");
		expect(screen).toMatch(/▲ Pylon[\s\S]*repo-\w+ · main · build +main · ctx 0% · \$0\.00/);
		// Offline, Pi itself warns of the programs that it would download.
		expect(screen.replace(/.*skipping download/g, "")).not.toMatch(/warning|error/i);
		expect(terminal.colouredScreen()).toContain(FOCUS_BLUE);

		await terminal.submit("/new");
		await terminal.see("New session");
		await expect.poll(terminal.colouredScreen).toContain(FOCUS_BLUE);
		expect(terminal.screen()).not.toContain("New to Pylon?");
		expect(JSON.parse(readFileSync(join(terminal.agentDir, "settings.json"), "utf8")).theme).toBeUndefined();
	});

	test.each([
		["the user chose a theme", { piSettings: { theme: "dark" } }],
		["the terminal is light", { env: { COLORFGBG: "0;15" } }],
	])("the theme stays when %s", async (_case, options) => {
		const terminal = await startTerminal({ packages, ...options });
		await terminal.see("▲ Pylon");
		expect(terminal.colouredScreen()).not.toContain(FOCUS_BLUE);
	});

	test("tool rows are one line, expand with Pi's key, and follow /ui", async () => {
		const terminal = await startTerminal({ packages });
		await terminal.submit("Count.", call("bash", { command: "seq 101 120" }));
		expect(await terminal.see(/✓ bash seq 101 120 +20 lines[\s\S]*Done\.[\s\S]*\$0\.0\d\d/)).not.toContain("│ 120");
		terminal.press("C-o");
		await terminal.see("│ 101");
		terminal.press("C-o");
		await terminal.submit("/ui comfortable");
		expect(await terminal.see("14 more")).toContain("│ 120");
		await terminal.submit("/ui disable");
		await terminal.gone("▲ Pylon");
		await terminal.submit("/ui enable");
		await terminal.see("▲ Pylon");
	});

	test("cards queue, take guidance, and survive a narrow terminal", async () => {
		const terminal = await startTerminal({ packages });
		await terminal.submit(`/confirm ${JSON.stringify([card("First?"), card("Second?")])}`);
		expect(await terminal.dialog("Guard  First?")).toContain("❯ Deny ");
		terminal.press("Up", "Enter");
		await terminal.dialog("Guard  Second?");
		terminal.resize(20, 24);
		await terminal.see(/╭─{18}╮/);
		terminal.press("Down", "Enter");
		terminal.type("open a draft");
		terminal.press("Enter");
		terminal.resize(200, 40);
		await terminal.see(/replies .*"choice":"once".*and said: open a draft/);
	});

	test("the bell rings when a run ends, once it is on", async () => {
		const terminal = await startTerminal({ packages });
		const rang = () => terminal.tmux("display", "-p", "#{window_bell_flag}").trim();
		await terminal.submit("Hello.");
		await terminal.see("Done.");
		await terminal.submit("/ui bell on");
		await terminal.see("bell on");
		expect(rang()).toBe("0");
		await terminal.submit("Again.");
		await expect.poll(rang).toBe("1");
	});
});

test.each([
	["with Focus", packages],
	["without Focus", [ASKER]],
])("over RPC %s, a card is Pi's plain dialog with the safe choice first", async (_case, loaded) => {
	const pi = await startPi({ packages: loaded });
	pi.reply("Deny with guidance", "open a draft");
	expect(await pi.command(`/confirm ${JSON.stringify(card("Push?"))}`)).toContain("and said: open a draft");
	expect(pi.dialogs[0]).toMatchObject({
		title: "Guard: Push? · cannot be undone\ngit push",
		options: ["Deny", "Allow once", "Deny with guidance"],
	});
	await pi.command(
		`/widget ${JSON.stringify({ title: "Jobs", blocks: [{ kind: "list", items: [{ text: "dev" }] }] })}`,
	);
	expect(pi.widget("pylon.sample")).toEqual(["Jobs", "• dev"]);
});

test("headless, a card is a refusal", async () => {
	const { stderr } = await runPi(await makeWorld({ packages }), "-p", `/confirm ${JSON.stringify(card("Push?"))}`);
	expect(stderr).toMatch(/"allowed":false.*nobody is there/);
});
