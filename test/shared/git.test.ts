import { chmodSync, existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { git } from "../../extensions/shared/git.ts";
import { makeRepo, git as plainGit, scratch, writeFiles } from "../harness/scratch.ts";

test("runs none of a repository's programs, and leaves its index alone", async () => {
	const outside = scratch();
	const [program, mark] = [join(outside, "program"), join(outside, "ran")];
	writeFiles(outside, { program: `#!/bin/sh\ntouch ${mark}\n` });
	const files = { ".gitattributes": "* filter=a=b diff=x\n", "a.txt": "one\n", "b.txt": "same\n" };
	const repo = scratch();
	const inner = makeRepo({ ...files, ".gitattributes": "* filter=inner\n" }, join(repo, "inner"));
	makeRepo(files, repo);
	for (const key of ["filter.a=b.clean", "diff.x.textconv", "diff.x.command", "diff.external", "core.fsmonitor"]) {
		plainGit(repo, "config", key, program);
	}
	plainGit(repo, "config", "filter.a=b.required", "true");
	plainGit(inner, "config", "filter.inner.clean", program);
	writeFiles(repo, { "a.txt": "two\n", "inner/a.txt": "two\n", ".git/hooks/post-commit": readFileSync(program) });
	for (const path of [program, join(repo, ".git/hooks/post-commit")]) chmodSync(path, 0o755);
	utimesSync(join(repo, "b.txt"), 1, 1);
	const index = readFileSync(join(repo, ".git/index"));

	expect(await git(repo, ["status", "--porcelain"])).toBe(" M a.txt");
	expect(await git(repo, ["diff"])).toContain("-one\n+two");
	expect(await git(repo, ["log", "-p"])).toContain("+one");
	expect(await git(repo, ["ls-files", "-m", "a.txt"])).toBe("a.txt");
	expect(readFileSync(join(repo, ".git/index"))).toEqual(index);
	expect(existsSync(mark)).toBe(false);

	plainGit(repo, "status");
	expect(existsSync(mark)).toBe(true);
});

test("never takes a project's own program for Git", async () => {
	const repo = makeRepo({ git: "#!/bin/sh\necho impostor\n" });
	chmodSync(join(repo, "git"), 0o755);
	vi.stubEnv("PATH", `.:${process.env.PATH}`);
	expect(await git(repo, ["version"])).toMatch(/^git version/);
	vi.unstubAllEnvs();
});

test("ignores inherited Git variables, and names the cause of a failure", async () => {
	const repo = makeRepo();
	vi.stubEnv("GIT_DIR", "/nowhere");
	expect(await git(repo, ["rev-parse", "--show-toplevel"])).toBe(repo);
	vi.unstubAllEnvs();
	expect(await git(repo, ["check-ignore", "a"], { accept: [1] })).toBe("");
	await expect(git(repo, ["show", "missing"])).rejects.toThrow(/git show failed: .*unknown revision/);
	await expect(git(join(repo, "gone"), ["version"])).rejects.toThrow(/gone/);
	await expect(git(repo, ["show", "missing"], { input: Buffer.alloc(1e7) })).rejects.toThrow(/unknown revision/);
});
