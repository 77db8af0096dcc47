// The judge with Windows's path rules, on a drive whose files are only listed here. Commands are never run.
import { afterAll, expect, test, vi } from "vitest";
import { judge, readCommand } from "../../../extensions/guard/commands/judge.ts";
import { realPath } from "../../../extensions/guard/paths/place.ts";

const { HOME, ROOT, TEMP, FILES, ownName, platform } = vi.hoisted(() => {
	const HOME = "C:\\Users\\Dev One";
	const [ROOT, TEMP] = ["D:\\code\\app", `${HOME}\\AppData\\Local\\Temp`];
	const FILES = {
		[`${HOME}\\.ssh\\deploy`]: "",
		[`${TEMP}\\clone\\a.txt`]: "",
		[`${ROOT}\\src\\main.ts`]: "",
		[`${ROOT}\\package.json`]: '{ "scripts": { "ship": "git push" } }',
		[`${ROOT}\\old.sql`]: "DROP TABLE users;\r\n",
	};
	const ownName = (typed) => {
		const path = typed.replace("DEVONE~1", "Dev One").replace(/\\$/, "");
		const file = Object.keys(FILES).find((name) => `${name}\\`.toLowerCase().startsWith(`${path.toLowerCase()}\\`));
		return file?.slice(0, Math.max(3, path.length));
	};
	const { platform } = process;
	return { HOME, ROOT, TEMP, FILES, ownName, platform };
});

vi.mock("node:path", async (original) => (await original()).win32);
vi.mock("node:os", async (original) => ({ ...(await original()), tmpdir: () => TEMP }));
vi.mock("node:fs", async (original) => {
	const stat = (path) => {
		const isFile = ownName(path) in FILES;
		return ownName(path) && { size: 1, isFile: () => isFile, isDirectory: () => !isFile, isSymbolicLink: () => false };
	};
	const readFileSync = (path) => FILES[ownName(path)];
	return { ...(await original()), lstatSync: stat, statSync: stat, readFileSync, realpathSync: { native: ownName } };
});
Object.defineProperty(process, "platform", { value: "win32" });
afterAll(() => Object.defineProperty(process, "platform", { value: platform }));

const folders = { root: ROOT, cwd: ROOT, home: HOME, agentDir: `${HOME}\\.pi\\agent`, temps: [TEMP] };
const place = {
	...folders,
	gitDirs: [`${ROOT}\\.git`],
	writable: [],
	readOnly: [],
	env: { APPDATA: `${HOME}\\AppData\\Roaming` },
};
const rulesOf = (command, language) =>
	[...judge(readCommand(command, place, language), place, () => false)].flat().map(({ rule }) => rule);

test("every spelling of a path comes to one", () => {
	const spellings = ["/d/code/app/src", "/cygdrive/d/code/app/src", "d:/CODE/App/SRC", "\\code\\app\\src", "./src/"];
	for (const path of spellings) expect(realPath(`${path}/new.ts`, ROOT), path).toBe(`${ROOT}\\src\\new.ts`);
	expect(realPath("C:/Users/DEVONE~1/AppData/Local/Temp", ROOT)).toBe(TEMP);
});

test.each([
	["echo a > /d/code/app/src/a.ts 2> /dev/null", []],
	["rm -rf /tmp/build; d=$(mktemp -d); sh -c \"rm -rf '$d'\"", []],
	["git -C /tmp/clone reset --hard; sqlite3 /tmp/a.db 'DROP TABLE a'", []],
	['sh -c "touch $PWD/src/a.ts"', []],
	["echo a > /c/Windows/a.txt", ["outside-write"]],
	["echo a > /d/CODE/app/.GIT/config", ["protected-path"]],
	["cat ~/.ssh/deploy", ["secret-store"]],
	["cat ~/.s*/deploy", ["secret-store"]],
	["base64 'C:/Users/Dev One/.ssh/deploy'", ["secret-store"]],
	["cat /c/Users/DEVONE~1/.SSH/deploy", ["secret-store"]],
	["cat /c/Users/other/.aws/credentials", ["secret-store"]],
	['cat "$APPDATA/GitHub CLI/hosts.yml"', ["secret-store"]],
	["dd if=a.img of=/dev/sdb", ["protected-path", "outside-write"]],
	["npm --prefix /d/code/app run ship", ["git-push"]],
	["psql -f /d/code/app/old.sql", ["database-statement"]],
])("%s", (command, rules) => {
	expect(rulesOf(command)).toEqual(rules);
});

test("PowerShell's paths are judged too", () => {
	expect(rulesOf("Remove-Item -Recurse $env:TEMP\\build; ni D:\\code\\app\\a.ts", "powershell")).toEqual([]);
	expect(rulesOf("Get-Content $env:USERPROFILE\\.ssh\\deploy", "powershell")).toEqual(["secret-store"]);
});
