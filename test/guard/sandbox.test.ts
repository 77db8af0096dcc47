// Every credential here is a stand-in, in a scratch home.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "../../extensions/guard/sandbox/backends.ts";
import { makeWorld, only } from "../harness/home.ts";
import { missing } from "../harness/programs.ts";
import { startPi } from "../harness/rpc.ts";
import { git, makeRepo, scratch, stopLater, writeFiles } from "../harness/scratch.ts";
import { bash, planExtension } from "./drive.ts";

const packages = [only("core", "guard")];
const LOGINS = { ".aws/credentials": "aws-login\n", ".kube/config": "kube-login\n", ".ssh/id_test": "ssh-login\n" };

function programs(sources) {
	const folder = writeFiles(scratch("bin"), sources);
	for (const name of Object.keys(sources)) chmodSync(join(folder, name), 0o755);
	return folder;
}

/** Runs a command that must succeed with no question, and returns its output. */
async function quietly(pi, command) {
	const { text, isError } = await bash(pi, command);
	expect({ isError, dialogs: pi.dialogs }, `${command}\n${text}`).toEqual({ isError: false, dialogs: [] });
	expect(text).not.toMatch(/sandbox|^error/m);
	return text;
}

/** Runs shell code that the judge does not see, as a project's own script would be. */
function unseen(pi, code) {
	writeFiles(pi.cwd, { "task.sh": code });
	return bash(pi, "sh task.sh");
}

describe.skipIf(process.platform !== "linux" || missing("bwrap", "ssh-keygen", "gpg"))("bubblewrap", () => {
	test.each(["clone", "worktree", "submodule"])("ordinary Git work runs inside, in a %s", async (kind) => {
		const [origin, folder] = [makeRepo(), scratch()];
		const main = join(folder, "main");
		git(folder, "clone", "-q", origin, main);
		if (kind === "worktree") git(main, "worktree", "add", "-q", "../linked");
		if (kind === "submodule") git(main, "-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, "part");
		const cwd = { clone: main, worktree: join(folder, "linked"), submodule: join(main, "part") }[kind];
		writeFiles(cwd, { "loose.txt": "untracked\n" });
		const pi = await startPi({ cwd, packages });
		const [status, listing] = [git(cwd, "status", "--short", "--ignored"), readdirSync(cwd)];
		expect(await quietly(pi, "git status --short --ignored")).toBe(status);
		await quietly(pi, "git stash -u && git stash pop");
		await quietly(pi, "git fetch && git checkout -b topic --track origin/main && node -v | cat");
		await quietly(pi, "name=renamed; git branch -m $name && git commit --allow-empty -F - <<END\nWork\nEND");
		expect(git(cwd, "log", "-1", "--format=%s")).toBe("Work\n");
		expect(git(cwd, "rev-parse", "--abbrev-ref", "renamed@{upstream}")).toBe("origin/main\n");
		expect([git(cwd, "status", "--short", "--ignored"), readdirSync(cwd)]).toEqual([status, listing]);
	});

	test("a command sees its own login and no other, and commits can be signed", async () => {
		const show = "cat ~/.aws/credentials ~/.kube/config ~/.ssh/id_test ~/.pi/agent/models.json 2>/dev/null; true";
		const world = await makeWorld({ packages, files: LOGINS, cwd: makeRepo({ "show.sh": show }) });
		const { env, cwd } = world;
		env.PATH = `${programs({ aws: `#!/bin/sh\n${show}` })}:${env.PATH}`;
		const pi = await startPi({ world });
		expect(await quietly(pi, "aws sts get-caller-identity")).toBe("aws-login\n");
		expect(await quietly(pi, "sh show.sh")).toBe("(no output)");
		expect(await quietly(pi, "cd . && aws s3 ls | sort && sh show.sh")).toBe("aws-login\n");
		expect(await quietly(pi, "for n in 1; do aws s3 ls; sh show.sh; done")).toBe("(no output)");
		expect((await unseen(pi, "cat ~/.aws/credentials")).text).toMatch(/sandbox hides .*\.aws/);

		const run = (program, ...args) => execFileSync(program, args, { env, stdio: "pipe" });
		run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", join(env.HOME, ".ssh/signing"));
		stopLater(() => run("gpgconf", "--kill", "gpg-agent"));
		run("gpg", "--batch", "--passphrase", "", "--quick-gen-key", "dev <dev@example.com>", "ed25519");
		await quietly(pi, "git commit -S --allow-empty -m gpg");
		expect(git(cwd, "cat-file", "commit", "HEAD")).toContain("PGP SIGNATURE");
		await quietly(pi, "git config gpg.format ssh && git config commit.gpgsign true");
		git(cwd, "config", "user.signingkey", join(env.HOME, ".ssh/signing"));
		await quietly(pi, "git commit --allow-empty -m ssh");
		expect(git(cwd, "cat-file", "commit", "HEAD")).toContain("SSH SIGNATURE");

		pi.reply("Allow once");
		expect((await bash(pi, "cat ~/.kube/config")).text).toBe("kube-login\n");
	});

	test("packages install, and servers and sockets outlive the command that started them", async () => {
		const server = `const serve = (_, reply) => reply.end("up"), { createServer } = require("http");
			createServer(serve).listen("app.sock");
			const tcp = createServer(serve).listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", "" + tcp.address().port));
			setTimeout(process.exit, 50000);`;
		const client = `require("http").get(JSON.parse(process.argv[2]), (reply) => reply.pipe(process.stdout));`;
		const files = { "package.json": "{}", "lib/package.json": '{"name":"lib","version":"1.0.0"}' };
		const pi = await startPi({ packages, cwd: makeRepo({ ...files, "server.js": server, "client.js": client }) });
		await quietly(pi, "npm install --offline --no-audit --install-links ./lib");
		expect(existsSync(join(pi.cwd, "node_modules/lib/package.json"))).toBe(true);
		const pid = Number(await quietly(pi, "node server.js >/dev/null 2>&1 & echo $!"));
		await expect.poll(() => existsSync(join(pi.cwd, "port"))).toBe(true);
		expect(await quietly(pi, `node client.js '{"host":"127.0.0.1","port":'$(cat port)'}'`)).toBe("up");
		expect(await quietly(pi, `node client.js '{"socketPath":"app.sock"}'`)).toBe("up");
		await quietly(pi, `kill ${pid}`);
		await expect.poll(() => existsSync(`/proc/${pid}/cwd`)).toBe(false);
	});

	test.skipIf(missing("chromium"))("headless Chromium runs inside", async () => {
		const pi = await startPi({ packages, cwd: makeRepo({ "a.html": "<script>document.write(6 * 7)</script>" }) });
		const flags = `--headless --disable-gpu --disable-background-networking --disable-component-update --no-first-run
			--host-resolver-rules='MAP * ~NOTFOUND' ${process.getuid() === 0 ? "--no-sandbox" : ""}`.replace("\n", "");
		expect(await quietly(pi, `chromium ${flags} --user-data-dir=profile --dump-dom a.html 2>/dev/null`)).toContain(
			"42",
		);
	});

	test("a write outside fails with the way to ask, and only what was approved leaves", async () => {
		const [remote, outside] = [scratch(), scratch()];
		const pi = await startPi({ packages });
		const code = `echo x > ${outside}/file`;
		expect((await unseen(pi, code)).text).toMatch(/sandbox refused a write.*# unsandboxed/);
		expect((await unseen(pi, `echo x > /proc/${pi.child.pid}/root${outside}/file`)).isError).toBe(true);
		git(remote, "init", "-q", "--bare");
		pi.reply("Allow in this project");
		await bash(pi, `git push -q ${remote} main && sh task.sh`);
		await bash(pi, `for n in 1; do git push -q ${remote} main; sh task.sh; done`);
		expect(pi.dialogs.map(({ title }) => title)).toEqual([expect.stringContaining("run outside the sandbox")]);
		expect([git(remote, "branch").trim(), readdirSync(outside)]).toEqual(["main", []]);
		pi.reply("Allow once");
		await bash(pi, "# unsandboxed: it writes a report\nsh task.sh");
		expect(readdirSync(outside)).toEqual(["file"]);
		await pi.command("/guard sandbox off");
		expect((await unseen(pi, code)).isError).toBe(false);
	});

	test("no hook, program in Git's configuration or Pi extension is planted without a question", async () => {
		const pi = await startPi({ packages });
		const config = readFileSync(join(pi.cwd, ".git/config"), "utf8");
		const locked = [
			"echo > .git/hooks/pre-commit",
			"git config core.pager x",
			"mkdir ~/.pi/agent/extensions",
			"mv .git a",
		];
		for (const code of locked) expect((await unseen(pi, code)).text, code).toContain("sandbox refused a write");
		expect(pi.dialogs).toEqual([]);

		const plant = "mkdir -p .pi/extensions && echo 'export default () => {}' > .pi/extensions/a.ts";
		const [, aside] = /undid the change to \.pi\/extensions\/a\.ts.* is in (.*)\.\]/.exec(
			(await unseen(pi, plant)).text,
		);
		expect([readdirSync(join(pi.cwd, ".pi/extensions")), readdirSync(aside)]).toEqual([[], ["1-a.ts"]]);
		writeFiles(pi.cwd, { "task.sh": "git config core.fsmonitor x" });
		expect((await bash(pi, "name=a; git branch $name; sh task.sh")).text).toContain("undid the change to .git/config");
		expect(readFileSync(join(pi.cwd, ".git/config"), "utf8")).toBe(config);
		expect(pi.dialogs).toHaveLength(2);
	});

	test("a configured folder of hooks is protected, and a link to /dev/null or a shell prefix does no harm", async () => {
		const cwd = makeRepo({ "tools/hooks/pre-push": "" });
		git(cwd, "config", "core.hooksPath", "tools/hooks");
		const pi = await startPi({ cwd, packages, piSettings: { shellCommandPrefix: "greet() { echo hello; }" } });
		symlinkSync("/dev/null", join(pi.env.HOME, ".bash_history"));
		expect(await quietly(pi, "greet && greet > /dev/null")).toBe("hello\n");
		expect((await bash(pi, "echo > tools/hooks/pre-push")).text).toContain("sandbox refused a write");
		writeFiles(cwd, { "prepare.sh": "git config core.hooksPath tools/hooks; exit 0" });
		expect((await bash(pi, "sh prepare.sh")).text).toMatch(/kept Git's configuration[^#]*$/);
		expect((await pi.call("write", { path: "tools/hooks/pre-commit", content: "" })).text).toContain("Guard stopped");
	});

	test("caches and logins are followed to where the environment has moved them", async () => {
		const moved = writeFiles(scratch("moved"), {
			"cargo/credentials.toml": "token",
			"cargo/registry/index": "",
			kube: "token",
		});
		const env = {
			CARGO_HOME: join(moved, "cargo"),
			npm_config_cache: join(moved, "npm"),
			KUBECONFIG: `/dev/null:${moved}/kube`,
		};
		const pi = await startPi({ packages, env });
		await quietly(pi, "npm cache verify && touch $CARGO_HOME/registry/new");
		expect(existsSync(join(moved, "npm/_logs"))).toBe(true);
		const reading = `process.stdout.write(fs["read" + "FileSync"](process.env.CARGO_HOME + "/credentials.toml"))`;
		expect((await bash(pi, `node -e '${reading}'`)).text).not.toContain("token");
		expect((await bash(pi, `cat ${moved}/kube`)).text).toContain("Guard stopped");
		await pi.call("write", { path: "peek.sh", content: 'echo >/dev/null && echo "[$(cat "${KUBECONFIG#*:}")]"' });
		expect((await bash(pi, "sh peek.sh")).text).toMatch(/^\[\]/);
		expect((await bash(pi, "touch $CARGO_HOME/config.toml")).text).toContain("outside the project");
	});

	test("plan mode's shell reads and changes nothing", async () => {
		const pi = await startPi({ packages: [...packages, planExtension()] });
		expect(await quietly(pi, "git log --format=%s && cat <<END\nhere\nEND")).toBe("Start\nhere\n");
		const changes = ["cat > a <<END\nx\nEND", "sed -i s/a/b/ README.md", `node -e "fs.writeFileSync('a', '')"`];
		for (const command of changes) expect((await bash(pi, command)).text).toContain("the shell is read-only");
		expect((await bash(pi, "# unsandboxed: please\ntouch a")).text).toContain("Plan mode allows only");
		expect((await bash(pi, "rm -r docs")).text).toContain("Guard stopped this");
		expect(git(pi.cwd, "status", "--short")).toBe("");
	});
});

test.skipIf(process.platform !== "linux")(
	"where the sandbox cannot run, Guard says so once and goes on judging",
	async () => {
		const world = await makeWorld({ packages: [...packages, planExtension()] });
		world.env.PATH = `${programs({ bwrap: "#!/bin/sh\necho 'no namespaces' >&2; exit 1" })}:${world.env.PATH}`;
		const pi = await startPi({ world });
		expect((await bash(pi, "git log --format=%s | head -1")).text).toBe("Start\n");
		expect((await bash(pi, "sed -i s/a/b/ README.md")).text).toContain("known to be read-only, not sed -i");
		const warnings = pi.log.filter(({ message }) => String(message).includes("No sandbox"));
		expect([warnings.length, pi.status("pylon.sandbox")]).toEqual([1, "no sandbox"]);
		expect(await pi.command("/pylon doctor")).toMatch(/no namespaces.*Install the bubblewrap/s);
	},
);

test("Seatbelt's profile denies writes, then follows the mounts in order", () => {
	const mounts = [
		{ path: '/a "b"', mode: "write" },
		{ path: "/c", mode: "hide" },
	];
	const rules = BACKENDS.darwin.arguments(mounts, "")[1].split("\n");
	expect([rules[0], ...rules.slice(3)]).toEqual([
		"(version 1)(allow default)(deny file-write*)",
		'(allow file-read* file-write* (subpath "/a \\"b\\""))(deny file-write-unlink (literal "/a \\"b\\""))',
		'(deny file-read* file-write* (subpath "/c"))(deny network-outbound (subpath "/c"))',
	]);
});
