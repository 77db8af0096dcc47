import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeWorld, only } from "../harness/home.ts";
import { notices, startPi } from "../harness/rpc.ts";

const packages = [only("core", "focus")];
const FILE = ".pi/agent/pylon/settings.json";
const stored = (pi) => readFileSync(join(pi.env.HOME, FILE), "utf8");

test("the nearest scope wins, and the session's ends with it", async () => {
	const pi = await startPi({ packages });
	expect(await pi.command("/pylon settings ui.bell on")).toBe("ui.bell = true (user)");
	expect(statSync(join(pi.env.HOME, FILE)).mode & 0o777).toBe(0o600);
	expect(await pi.command("/pylon settings ui.bell off --project")).toBe("ui.bell = false (project)");
	expect(await pi.command("/pylon settings ui.bell on")).toContain("the project scope keeps ui.bell at false");
	expect(await pi.command("/pylon settings --session UI.Bell=True")).toBe("ui.bell = true (session)");
	await pi.send({ type: "new_session" });
	expect(await pi.command("/ui")).toContain("bell off");
	expect(await pi.command("/pylon settings ui.bell default --project")).toBe("ui.bell = true (user)");
});

test("a wrong key or value changes nothing, and says what would do", async () => {
	const pi = await startPi({ packages });
	expect(await pi.command("/pylon settings bell on")).toContain('Did you mean "ui.bell"?');
	expect(await pi.command("/pylon settings ui.blel on")).toContain('Did you mean "ui.bell"?');
	expect(await pi.command("/pylon settings ui.density roomy")).toMatch(/not changed.*"compact"\|"comfortable"/);
	expect(await pi.command("/ui bell loud")).toBe("Usage: /ui bell on|off");
});

test("the browser edits a setting", async () => {
	const pi = await startPi({ packages });
	pi.reply("ui.density", "comfortable", "user");
	expect(await pi.command("/pylon settings")).toBe("ui.density = comfortable (user)");
});

test("a file as people type it reads like a clean one, and one bad key spoils only itself", async () => {
	const text = '\ufeff{\r\n\r\n  "UI": { "Density": "Comfortable", "bell": "loud" },\r\n}\r\n';
	const pi = await startPi({ packages, files: { [FILE]: text } });
	expect(await pi.command("/ui status")).toContain("comfortable · bell off");
	expect(notices(pi.log)).toMatch(/settings\.json: "UI\.bell" is ignored/);
	expect(stored(pi)).toBe(text);
});

test("a broken file does not stop Pi and is never overwritten", async () => {
	const text = '{ "ui.bell": tru';
	const pi = await startPi({ packages, files: { [FILE]: text } });
	expect(await pi.command("/ui compact")).toMatch(/not changed in .*settings\.json: .*line 1, after "ui\.bell"/);
	expect(await pi.command("/pylon doctor")).toMatch(/settings\.json is ignored.*\n +Fix:/);
	expect(stored(pi)).toBe(text);
});

test("Pi processes lose none of each other's changes", async () => {
	const world = await makeWorld({ packages });
	const pis = await Promise.all([1, 2, 3].map(() => startPi({ world })));
	await Promise.all(pis.map((pi) => pi.command("/pylon settings --list")));
	const changes = ["ui.bell on", "ui.density comfortable", "ui.enabled off"];
	await Promise.all(pis.map((pi, index) => pi.command(`/pylon settings ${changes[index]}`)));
	expect(JSON.parse(stored(world))).toEqual({
		version: 1,
		"ui.bell": true,
		"ui.density": "comfortable",
		"ui.enabled": false,
	});
});
