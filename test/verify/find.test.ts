import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ProjectChecks } from "../../extensions/verify/find/checks.ts";
import { isProse } from "../../extensions/verify/prose.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

const project = (files) => new ProjectChecks(writeFiles(scratch(), files), Object.keys(files));
const scripts = (table, more) => JSON.stringify({ ...more, scripts: table });
const npm = (table, more) => ({ "package.json": scripts(table, more) });
const names = (checks) => checks.map(({ name }) => name);

test.each([
	[npm({ test: "vitest", lint: "eslint .", build: "tsc", deploy: "x" }), ["npm run lint", "npm run test"]],
	[{ ...npm({ test: "jest" }), "pnpm-lock.yaml": "" }, ["pnpm run test"]],
	[{ ...npm({ test: "bun test" }), "bun.lock": "" }, ["bun run test"]],
	[npm({ typecheck: "tsc" }, { packageManager: "yarn@4.0.0" }), ["yarn run typecheck"]],
	[npm({ test: 'echo "Error: no test specified" && exit 1', lint: "eslint --fix ." }), []],
	[npm({ test: "jest --watch", "test:ci": "jest --watchAll=false", tsc: "tsc -w" }), ["npm run test:ci"]],
	[npm({ test: "jest", lint: "eslint", verify: "npm run lint && npm test" }), ["npm run verify"]],
	[
		{ "package.json": `\ufeff${JSON.stringify({ scripts: { test: "a" } }, null, 2).replaceAll("\n", "\r\n")}` },
		["npm run test"],
	],
	[{ "package.json": '{"scripts":{"test":"a"},' }, ["npm run test"]],
	[{ "package.json": "null" }, []],
	[{ "deno.jsonc": '// tasks\n{"tasks":{"test":{"command":"deno test"}}}' }, ["deno task test"]],
	[{ "composer.json": scripts({ test: ["phpunit"] }) }, ["composer run test"]],
	[
		{ "pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\n[tool.pytest.ini_options]", "uv.lock": "" },
		["uv run --no-sync ruff check --no-fix", "uv run --no-sync mypy .", "uv run --no-sync pytest"],
	],
	[{ "pyproject.toml": '[tool.poetry]\npytest = "8"', "tests/test_a.py": "" }, ["poetry run pytest"]],
	[{ "pytest.ini": "", "tox.ini": "[tox]", ".venv/bin/pytest": "" }, ["./.venv/bin/pytest"]],
	[{ "pytest.ini": "", ".venv/Scripts/pytest.exe": "" }, ["./.venv/Scripts/pytest.exe"]],
	[{ "tox.ini": "[tox]" }, ["tox"]],
	[{ "noxfile.py": "" }, ["nox -R"]],
	[{ "pyproject.toml": "[project]" }, []],
	[{ "Cargo.toml": "[workspace]", "a/Cargo.toml": "" }, ["cargo test --offline --workspace"]],
	[{ "go.mod": "" }, ["go vet ./...", "go test ./..."]],
	[{ "go.mod": "", Makefile: "lint := x\r\ntest: build ## Test\r\n\tgo test\r\n" }, ["make test", "go vet ./..."]],
	[{ Makefile: "check: lint test\nlint:\n\ta\ntest:\n\tb\n" }, ["make check"]],
	[{ justfile: "test *args:\n  cargo test\nlint file:\n  x\n" }, ["just test"]],
	[{ "pom.xml": "", mvnw: "" }, ["./mvnw -B -o test"]],
	[{ "build.gradle.kts": "", gradlew: "" }, ["./gradlew check --offline --console=plain"]],
	[{ "My App.sln": "", "t/t.csproj": "xunit" }, ["dotnet test './My App.sln' --no-restore"]],
	[{ Rakefile: "RSpec::Core::RakeTask.new", Gemfile: "" }, ["bundle exec rake spec"]],
	[{ "mix.exs": "" }, ["mix test"]],
	[{ "Package.swift": ".testTarget(" }, ["swift test --skip-update"]],
	[{ "pubspec.yaml": "", "test/a.dart": "" }, ["dart analyze", "dart test"]],
	[{ "build.zig": 'b.step("test", "")' }, ["zig build test"]],
	[{ "build.sbt": "", "a/build.sbt": "" }, ["sbt -batch -Dsbt.offline=true test"]],
	[{ "dune-project": "" }, ["dune runtest"]],
	[{ "a.cabal": "test-suite spec" }, ["cabal test --offline"]],
	[{ "test/fixtures/a/go.mod": "" }, []],
])("finds the checks of %j", (files, commands) => {
	expect(project(files).whole.map(({ command }) => command)).toEqual(commands);
});

test("in a monorepo, a change selects its packages", () => {
	const checks = project({
		...npm({ test: "turbo run test" }),
		"pnpm-lock.yaml": "",
		"a/package.json": scripts({ test: "x" }),
		"b/package.json": scripts({ lint: "x" }),
		"api/go.mod": "",
		"api/package.json": scripts({ test: "x" }),
	});
	expect(checks.forPaths(["a/src/deep/x.ts"])).toMatchObject([{ name: "a:test", command: "pnpm run test" }]);
	expect(names(checks.forPaths(["b/x.ts", "a/x.ts"]))).toEqual(["b:lint", "test"]);
	expect(names(checks.forPaths(["api/x.go"]))).toEqual(["api:node:test", "api:lint", "api:go:test"]);
	expect(names(checks.whole)).toEqual(["test", "b:lint", "api:lint", "api:go:test"]);
	expect(names(project({ "a/mix.exs": "", "b/mix.exs": "" }).forPaths(["shared.ex"]))).toEqual(["a:test", "b:test"]);
	expect(project({ "pom.xml": "<module>", "m/pom.xml": "" }).forPaths(["m/A.java"])[0].command).toBe(
		"mvn -B -o test -f ../pom.xml -pl m -am",
	);
});

test.each([
	["package.json", (name, need) => scripts({ test: "x" }, { name, devDependencies: { [need]: "*" } })],
	["Cargo.toml", (name, need) => `[package]\r\nname = "${name}"\r\n[dependencies]\r\n${need}.workspace = true\r\n`],
	["Cargo.toml", (name, need) => `[package]\nname = "${name}"\n[dev-dependencies.${need}]\npath = "x"\n`],
	["pyproject.toml", (name, need) => `[project]\nname = "${name}"\ndependencies = ["${need}>=1"]\n[tool.pytest]\n`],
	["go.mod", (name, need) => `module x.test/${name}\n\nrequire x.test/${need} v0.0.0\n`],
])("a change also selects the packages that depend on it, by their %s", (file, manifest) => {
	const needs = { core: "core-js", api: "core", web: "api", cli: "core-js" };
	const files = Object.entries(needs).map(([name, need]) => [`${name}/${file}`, manifest(name, need)]);
	const checks = project(Object.fromEntries(files));
	const packagesFor = (path) => [...new Set(names(checks.forPaths([path])).map((name) => name.split(":")[0]))];
	expect([packagesFor("core/src/a"), packagesFor("web/a")]).toEqual([["core", "api", "web"], ["web"]]);
});

test("tox may not install", () => {
	expect(project({ "tox.ini": "[tox]" }).whole[0].env).toMatchObject({ PIP_NO_INDEX: "1", UV_OFFLINE: "1" });
});

/** What a check's `before` leaves of a command that prints one variable. */
function afterBefore(files, env, variable = "HOME") {
	const [{ before, cwd }] = project(files).whole;
	return spawnSync("bash", ["-c", `${before}\necho "ran $${variable}"`], { cwd, env: { ...process.env, ...env } })
		.stdout;
}

test.each([
	["mvnw", "pom.xml", ".mvn/wrapper/maven-wrapper.properties", "apache-maven-3.9.6", "MAVEN_USER_HOME"],
	["gradlew", "build.gradle", "gradle/wrapper/gradle-wrapper.properties", "gradle-8.5-bin", "GRADLE_USER_HOME"],
])("%s runs only once it has its tool", (wrapper, manifest, properties, kept, variable) => {
	const address = `https\\://example.com/${kept.replace("-bin", "")}-bin.zip`;
	const settings = `distributionPath=wrapper/dists\r\ndistributionUrl=${address}\r\n`;
	const files = { [wrapper]: "", [manifest]: "", [properties]: settings };
	const home = scratch();
	expect(String(afterBefore(files, { [variable]: home }))).toMatch(/-bin is not installed.*downloads it.\n$/);
	writeFiles(home, { [`wrapper/dists/${kept}/hash/a`]: "" });
	expect(String(afterBefore(files, { [variable]: home }))).toMatch(/^ran/);
});

test("Poetry may use its environment, but not make one", () => {
	const files = { "pyproject.toml": "[tool.poetry]\n[tool.pytest]" };
	const withPoetry = (body) =>
		String(afterBefore(files, { "BASH_FUNC_poetry%%": `() { ${body}; }` }, "POETRY_VIRTUALENVS_CREATE"));
	expect([withPoetry("true"), withPoetry("false")]).toEqual(["ran \n", "ran false\n"]);
});

test("Dart's tests run only if its cache has their packages", () => {
	const [, { before }] = project({ "pubspec.yaml": "", "test/a.dart": "" }).whole;
	const withDart = (body) =>
		spawnSync("bash", ["-c", `dart() { ${body}; }\n${before}\necho ran`], { encoding: "utf8" });
	expect(withDart('[ "$*" = "pub get --offline" ]').stdout).toBe("ran\n");
	expect(withDart("return 69")).toMatchObject({ stdout: "", status: 69 });
});

test("tells prose from text that programs read", () => {
	const prose = ["README.md", "docs/a.rst", "LICENSE", "notes.txt", "test/README.md"];
	const input = ["a.ts", "requirements-dev.txt", "requirements/base.txt", "CMakeLists.txt", "testdata/a.md", "a.mdx"];
	expect([...prose, ...input].filter(isProse)).toEqual(prose);
});
