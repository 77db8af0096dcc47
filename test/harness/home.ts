// A throwaway home folder whose Pi has Pylon installed and talks to a scripted model.
import { readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { startScript } from "./model.ts";
import { makeRepo, scratch, writeFiles } from "./scratch.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PI = process.env.PI_BIN ?? join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** USD per million tokens. */
export const PRICES = { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 };

/** Pylon with only the named capabilities on, as `pi config` would leave it. */
export const only = (...names) => ({ source: ROOT, extensions: names.map((name) => `extensions/${name}/index.ts`) });

/** Adds `/do-reload` and `/do-tree ENTRY`, to list in `packages`. */
export const CONTROLS = join(import.meta.dirname, "controls.ts");

/** An extension file with this source, to list in `packages`. */
export const extension = (source) => join(writeFiles(scratch("extension"), { "index.ts": source }), "index.ts");

/** The models are `script/main` and `script/small`. `settings` are Pylon's, `piSettings` Pi's, `files` go in the home. */
export function makeHome(url, { packages = [ROOT], settings, piSettings, model, files } = {}) {
	const entry = (id) => ({ id, input: ["text", "image"], contextWindow: 200_000, maxTokens: 32_000, cost: PRICES });
	const models = ["main", "small"].map((id) => ({ ...entry(id), ...model }));
	const home = writeFiles(scratch("home"), {
		".pi/agent/models.json": JSON.stringify({
			providers: { script: { baseUrl: url, api: "openai-completions", apiKey: "none", models } },
		}),
		".pi/agent/settings.json": JSON.stringify({
			defaultProvider: "script",
			defaultModel: "main",
			retry: { enabled: false },
			packages,
			...piSettings,
		}),
		".gitconfig": "[user]\n\tname = dev\n\temail = dev@example.com\n",
		...(settings && { ".pi/agent/pylon/settings.json": JSON.stringify(settings) }),
		...files,
	});
	const PATH = dirname(process.execPath) + delimiter + process.env.PATH;
	return { PATH, HOME: home, PI_OFFLINE: "1", LANG: "C.UTF-8" };
}

/** A project, a model and a home. Hand the same world to a second Pi to restart, resume or run beside the first. */
export async function makeWorld({ cwd = makeRepo(), env, aside, ...home } = {}) {
	const model = await startScript(aside);
	const environment = { ...makeHome(model.url, home), ...env };
	return { ...model, cwd, env: environment, agentDir: join(environment.HOME, ".pi/agent") };
}
