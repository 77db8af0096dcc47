import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { quote } from "../../shared/shell-quote.ts";
import type { Folder } from "./folder.ts";
import { type Declared, packageManager, recipeChecks, scriptChecks } from "./scripts.ts";
import { wrapped } from "./wrappers.ts";

export interface Ecosystem {
	name: string;
	/** The files that make a folder one of its packages. */
	manifest: RegExp;
	/** A task runner's check takes the place of the standard one of the same name. */
	kind: "tasks" | "scripts" | "standard";
	/** Keeps its tools from fetching anything. */
	env?: Record<string, string>;
	checks(folder: Folder): Declared[];
}

/** The commands whose condition holds, by name. */
const when = (commands: Record<string, string | false>, coversPackages = false): Declared[] =>
	Object.entries(commands).flatMap(([name, command]) => (command ? { name, command, coversPackages } : []));

/** `poetry run` makes an environment if there is none. Told not to, it would also ignore one that it has made. */
const KEEP_POETRY_ENVIRONMENT = "poetry env info --path >/dev/null || export POETRY_VIRTUALENVS_CREATE=false";

function pythonChecks(folder: Folder): Declared[] {
	const config = folder.text("pyproject.toml", "setup.cfg", "tox.ini");
	const configures = (tool: string) => new RegExp(String.raw`^\[(tool[.:])?${tool}\b`, "m").test(config);
	const uses = (tool: string) => folder.reach(`${tool}.lock`) || configures(tool);
	const runner = (uses("uv") && "uv run --no-sync ") || (uses("poetry") && "poetry run ");
	const inVenv = (tool: string) => folder.reach(`.venv/bin/${tool}`) ?? folder.reach(`.venv/Scripts/${tool}.exe`);
	const run = (tool: string) => (runner ? runner + tool : (inVenv(tool) ?? tool));
	const needs = folder.text("pyproject.toml", "setup.py", "requirements.txt", "requirements-dev.txt");
	const pytest =
		configures("pytest") ||
		folder.has("pytest.ini", "conftest.py", "tests/conftest.py") ||
		(/\bpytest\b/.test(needs) && folder.has("tests", "test"));
	const tox = configures("tox") || configures("testenv") || folder.has("tox.toml");
	const mypyHasFiles = /^(files|packages|modules)\s*=/m.test(`${config}\n${folder.text("mypy.ini", ".mypy.ini")}`);
	const checks = when({
		lint: (configures("ruff") || folder.has("ruff.toml", ".ruff.toml")) && `${run("ruff")} check --no-fix`,
		typecheck: (configures("mypy") || folder.has("mypy.ini", ".mypy.ini")) && run("mypy") + (mypyHasFiles ? "" : " ."),
		// tox and nox mostly run pytest again, once for each Python.
		test: (pytest && run("pytest")) || (tox && run("tox")) || (folder.has("noxfile.py") && `${run("nox")} -R`),
	});
	// tox and nox have no offline switch, and would fill an environment that is missing.
	const env = pytest ? undefined : { PIP_NO_INDEX: "1", UV_OFFLINE: "1" };
	const before = runner === "poetry run " ? KEEP_POETRY_ENVIRONMENT : undefined;
	return checks.map((check) => ({ ...check, env, before }));
}

function mavenChecks(folder: Folder): Declared[] {
	const { program, before } = wrapped(folder, "mvnw");
	const top = folder.lineage.findLast((place) => place.text("pom.xml").includes("<module>")) ?? folder;
	const pom = quote(posix.join(posix.relative(folder.path, top.path), "pom.xml"));
	// A module is built from the top, with the modules that it needs.
	const module = top === folder ? "" : ` -f ${pom} -pl ${quote(posix.relative(top.path, folder.path))} -am`;
	return [{ name: "test", command: `${program} -B -o test${module}`, before, coversPackages: true }];
}

function gradleChecks(folder: Folder): Declared[] {
	const { program, before } = wrapped(folder, "gradlew");
	return [{ name: "test", command: `${program} check --offline --console=plain`, before, coversPackages: true }];
}

function sbtChecks(folder: Folder): Declared[] {
	const isPart = folder.lineage.slice(1).some((place) => place.has("build.sbt"));
	return when({ test: !isPart && "sbt -batch -Dsbt.offline=true test" });
}

function dotnetChecks(folder: Folder): Declared[] {
	const names = readdirSync(folder.absolute).sort();
	const isTested = (name: string) =>
		/\.(cs|fs|vb)proj$/.test(name) && /Test\.?Sdk|MSTest|xunit/.test(folder.text(name));
	const target = names.find((name) => /\.slnx?$/.test(name)) ?? names.find(isTested);
	return when({ test: target !== undefined && `dotnet test ${quote(`./${target}`)} --no-restore` }, true);
}

function dartChecks(folder: Folder): Declared[] {
	const flutter = /\bsdk:\s*flutter\b/.test(folder.text("pubspec.yaml"));
	const checks = when({
		lint: flutter ? "flutter analyze --no-pub" : "dart analyze",
		test: folder.has("test") && (flutter ? "flutter test --no-pub" : "dart test"),
	});
	// `dart test` has no offline switch, and downloads unless the packages have been resolved.
	const before = "dart pub get --offline >/dev/null || exit";
	return checks.map((check) => (check.command === "dart test" ? { ...check, before } : check));
}

function rakeChecks(folder: Folder): Declared[] {
	const rakefile = folder.text("Rakefile");
	const rake = folder.reach("Gemfile") ? "bundle exec rake" : "rake";
	const task =
		(/RSpec::Core::RakeTask|\btask\W+spec\b/.test(rakefile) && "spec") ||
		(/TestTask|\btask\W+test\b|Rails\.application/.test(rakefile) && "test");
	return when({ lint: /RuboCop::RakeTask/.test(rakefile) && `${rake} rubocop`, test: task && `${rake} ${task}` });
}

const standard = (name: string, manifest: RegExp, checks: Ecosystem["checks"], env?: Ecosystem["env"]): Ecosystem => ({
	name,
	manifest,
	kind: "standard",
	checks,
	env,
});

export const ECOSYSTEMS: Ecosystem[] = [
	{
		name: "just",
		manifest: /^\.?[jJ]ustfile$/,
		kind: "tasks",
		checks: (folder) => recipeChecks(folder.text("justfile", "Justfile", ".justfile"), "just"),
	},
	{
		name: "make",
		manifest: /^(GNUm|[mM])akefile$/,
		kind: "tasks",
		checks: (folder) => recipeChecks(folder.text("GNUmakefile", "makefile", "Makefile"), "make"),
	},
	{
		name: "node",
		manifest: /^package\.json$/,
		kind: "scripts",
		env: { COREPACK_ENABLE_NETWORK: "0", npm_config_yes: "false", pnpm_config_verify_deps_before_run: "false" },
		checks: (folder) => scriptChecks(folder.table("package.json", "scripts"), `${packageManager(folder)} run`),
	},
	{
		name: "deno",
		manifest: /^deno\.jsonc?$/,
		kind: "scripts",
		checks: (folder) =>
			scriptChecks({ ...folder.table("deno.jsonc", "tasks"), ...folder.table("deno.json", "tasks") }, "deno task"),
	},
	{
		name: "composer",
		manifest: /^composer\.json$/,
		kind: "scripts",
		checks: (folder) => scriptChecks(folder.table("composer.json", "scripts"), "composer run"),
	},
	standard(
		"python",
		/^(pyproject\.toml|setup\.(py|cfg)|(tox|pytest|\.?mypy)\.ini|(tox|\.?ruff)\.toml|noxfile\.py|requirements(-dev)?\.txt)$/,
		pythonChecks,
		{ UV_PYTHON_DOWNLOADS: "never" },
	),
	standard(
		"cargo",
		/^Cargo\.toml$/,
		(folder) => {
			const isWorkspace = /^\[workspace\]/m.test(folder.text("Cargo.toml"));
			return when({ test: `cargo test --offline${isWorkspace ? " --workspace" : ""}` }, isWorkspace);
		},
		{ RUSTUP_AUTO_INSTALL: "0" },
	),
	standard("go", /^go\.mod$/, () => when({ lint: "go vet ./...", test: "go test ./..." }), { GOPROXY: "off" }),
	standard("maven", /^pom\.xml$/, mavenChecks),
	standard("gradle", /^(build|settings)\.gradle(\.kts)?$/, gradleChecks),
	standard("dotnet", /\.(slnx?|(cs|fs|vb)proj)$/, dotnetChecks),
	standard("rake", /^Rakefile$/, rakeChecks),
	standard("mix", /^mix\.exs$/, (folder) => when({ test: "mix test" }, /\bapps_path:/.test(folder.text("mix.exs")))),
	standard("swift", /^Package\.swift$/, (folder) =>
		when({ test: /\.testTarget\b/.test(folder.text("Package.swift")) && "swift test --skip-update" }),
	),
	standard("dart", /^pubspec\.yaml$/, dartChecks),
	standard("zig", /^build\.zig$/, (folder) =>
		when({ test: /\.step\(\s*"test"/.test(folder.text("build.zig")) && "zig build test" }),
	),
	standard("sbt", /^build\.sbt$/, sbtChecks, { COURSIER_MODE: "offline" }),
	standard("dune", /^dune-project$/, () => when({ test: "dune runtest" }, true)),
	standard("cabal", /.\.cabal$/, (folder) => {
		const packages = folder.text(...readdirSync(folder.absolute).filter((name) => name.endsWith(".cabal")));
		return when({ test: /^test-suite\b/im.test(packages) && "cabal test --offline" });
	}),
];
