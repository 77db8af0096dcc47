// Every secret here is made up, and put together from parts so that no scanner takes this file for a leak.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { environmentSecrets, readEnvFile } from "../../extensions/guard/secrets/env.ts";
import { maskId, maskText, secretSpans } from "../../extensions/guard/secrets/masker.ts";
import { lineMasker } from "../../extensions/guard/secrets/streams.ts";
import { MASK } from "../../extensions/shared/mask.ts";
import { parseNumbered } from "../../extensions/shared/numbered.ts";
import { extension, only, ROOT } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { bash } from "./drive.ts";

const KEY = Buffer.from("key");
const mask = (text, known = []) => maskText(text, known, KEY);
const filler = (length) => "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8".repeat(9).slice(0, length);
const pem = (type, options) => generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
const PEM = pem("rsa", { modulusLength: 1024 });
const bodyOf = (key) => key.trim().split("\n").slice(1, -1);
const GITHUB = `gh${"p"}_${filler(36)}`;
const SHAPED = [
	GITHUB,
	`npm${"_"}${filler(36)}`,
	`glpat${"-"}${filler(20)}`,
	`sk${"-"}ant-api03-${filler(93)}AA`,
	`sk${"-"}proj-${filler(48)}`,
	`AKI${"A"}${filler(16).toUpperCase()}`,
	`AIz${"a"}${filler(35)}`,
	`eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`,
];

test("keys, private keys and passwords in addresses are masked, and the text around them stays", () => {
	for (const secret of SHAPED) expect(mask(`a = "${secret}";`).replace(MASK, "*"), secret).toBe('a = "*";');
	expect(mask(`aws_secret_access_key = ${filler(40)}\n`)).not.toContain(filler(40));
	expect(mask("postgres://app:s3cr@t!@db:5432/x").replace(MASK, "*")).toBe("postgres://app:*@db:5432/x");
	for (const key of [PEM, pem("ed25519"), pem("ec", { namedCurve: "P-256" })]) {
		const numbered = key.replace(/^(?=.)/gm, "12|");
		for (const text of [key, numbered, JSON.stringify(key), key.replaceAll("\n", "\r\n"), key.slice(28)]) {
			expect(bodyOf(key).filter((line) => mask(text).includes(line))).toEqual([]);
		}
		expect(mask(numbered).match(/^12\|/gm)).toHaveLength(bodyOf(key).length + 2);
	}
});

test("code, hashes and lock files come through unchanged", () => {
	const files = ["package-lock.json", "node_modules/unbash/dist/lexer.js", "extensions/guard/secrets/shapes.ts"];
	const samples = [
		...files.map((file) => readFileSync(join(ROOT, file), "utf8")),
		"postgres://user:${PASSWORD}@db/x postgres://postgres:postgres@localhost https://registry.example.com:443/@scope/a",
		`commit ${"3f9a".repeat(10)} class="sk-folding-cube-with-2-long-names" const token = await readToken(path);`,
		PEM.replaceAll("PRIVATE", "PUBLIC"),
	];
	const { secrets } = readEnvFile("DB_PASSWORD=postgres\nPORT=3000\nKEY_FILE=certs/a.pem\nNODE_ENV=development\n");
	const known = [...secrets, ...environmentSecrets({ PWD: "/home/a", SSH_AUTH_SOCK: "/tmp/a", MAX_TOKENS: "100000" })];
	expect(known).toEqual([]);
	for (const text of samples) expect(secretSpans(text, known)).toEqual([]);
});

test("an .env file is understood however it was saved", () => {
	const text = "# note\nexport API_KEY = 'v4lue-one' # live\nPIN_SECRET=ab1\n#OLD_TOKEN=v4lue-two\nMODE=fast\n";
	const utf16 = Buffer.from(`\ufeff${text}`, "utf16le").toString();
	for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, utf16]) {
		const { secrets, values } = readEnvFile(saved);
		expect(mask("v4lue-one v4lue-two ab1 fast PIN_SECRET=ab1", secrets).replace(MASK, "*")).toBe(
			"* * ab1 fast PIN_SECRET=*",
		);
		expect(mask(saved, values).replaceAll("\0", "")).not.toMatch(/v4lue|ab1|fast/);
	}
});

test("masking hides every secret, keeps every line, and can be undone, whole or in pieces", async () => {
	const value = fc.stringMatching(/^q7[A-Za-z0-9!@+/ -]{8,30}z$/);
	const piece = fc.oneof(fc.string(), fc.constantFrom("\n", "\r\n", "$&", PEM, ...SHAPED), fc.constant(undefined));
	const property = fc.property(value, fc.array(piece), fc.integer({ min: 1, max: 90 }), (secret, pieces, size) => {
		const text = pieces.map((part) => part ?? secret).join(" ");
		const known = environmentSecrets({ API_TOKEN: secret });
		const masked = mask(text, known);
		const masker = lineMasker((lines) => mask(lines, known));
		const chunks = text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
		expect(chunks.map(masker.write).join("") + masker.end()).toBe(masked);
		expect([secret, ...SHAPED, ...bodyOf(PEM).slice(0, -1)].filter((one) => masked.includes(one))).toEqual([]);
		expect([masked.split("\n").length, mask(masked, known)]).toEqual([text.split("\n").length, masked]);
		const hidden = secretSpans(text, known).map(({ start, end }) => text.slice(start, end));
		expect(masked.replace(MASK, (_, id) => hidden.find((one) => maskId(one, KEY) === id))).toBe(text);
	});
	await fc.assert(property);
});

test("a secret is masked however HTML escapes it", () => {
	const known = environmentSecrets({ DB_PASSWORD: `a&b<c>d"e'f` });
	for (const form of [`a&amp;b&lt;c>d"e'f`, "a&amp;b&lt;c&gt;d&quot;e&#x27;f", "a&amp;b&lt;c&gt;d&#34;e&#39;f"]) {
		expect(mask(`<p>${form}</p>`, known)).toMatch(/^<p>\[masked:DB_PASSWORD:\w+\]<\/p>$/);
	}
});

test("no route takes a secret to the model, the session file, the screen or Pi's output file", async () => {
	const [fromFile, fromEnv, nested] = ["f1le-s3cret-value", "env-s3cret-value", "n3sted-s3cret"];
	const files = {
		".env": `API_TOKEN=${fromFile}\nREGION=moon-east\n`,
		".env.example": "REGION=earth-west\n",
		"apps/web/.env.local": `DB_PASSWORD=${nested}\n`,
		".envrc": "use flake\nexport DEPLOY_TOKEN=d1renv-s3cret\n",
		"deploy.pem": PEM,
		"config.js": `// ${GITHUB}\n`,
	};
	const leaky = extension(`export default (pi) => pi.registerTool({ name: "leaky", label: "", description: "Leaks",
		parameters: { type: "object", properties: {} },
		async execute(_id, _input, _signal, onUpdate) {
			const text = process.env.SERVICE_KEY;
			const result = () => ({ content: [{ type: "text", text }], details: { deep: [{ text }] } });
			onUpdate(result());
			return result();
		} });`);
	const pi = await startPi({ cwd: makeRepo(files), env: { SERVICE_KEY: fromEnv }, packages: [only("guard"), leaky] });
	const read = async (path, more) => (await pi.call("read", { path, ...more })).text.replace(MASK, "*");
	expect(await read(".env")).toBe("API_TOKEN=*\nREGION=*\n");
	expect(await read(".env.example")).toBe(files[".env.example"]);
	expect(await read(".envrc")).toBe("use flake\nexport DEPLOY_TOKEN=*\n");
	expect((await bash(pi, "grep -rn REGION . | sort")).text.replace(MASK, "*")).toBe(
		"./.env.example:1:REGION=earth-west\n./.env:2:REGION=*\n",
	);
	await read("deploy.pem", { offset: 3, limit: 2 });
	await bash(pi, "cat .env config.js deploy.pem; env; grep -rh DB_ apps; echo $SERVICE_KEY | base64");
	await pi.call("leaky");
	const long = await bash(pi, 'yes "$SERVICE_KEY" | head -5000');
	const typed = await pi.send({ type: "bash", command: 'cat .env; yes "$SERVICE_KEY" | head -5000; cat deploy.pem' });
	await pi.run("Go on.");

	const { sessionFile } = await pi.send({ type: "get_state" });
	const saved = [sessionFile, long.details.fullOutputPath, typed.fullOutputPath].map((path) =>
		readFileSync(path, "utf8"),
	);
	const everything = [...saved, JSON.stringify([pi.requests, pi.log])].join();
	const secrets = [fromFile, fromEnv, nested, "moon-east", GITHUB, btoa(fromEnv).slice(0, 20), ...bodyOf(PEM)];
	expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
	expect(saved[1].match(MASK)).toHaveLength(5000);
});

test("masks keep numbered lines in place, and are restored by line edits and patches", async () => {
	const source = `const key = "${GITHUB}";\nconst pem = \`${PEM}\`;\nlast();\n`;
	const cwd = makeRepo({ "a.js": source, "b.js": "b();\n" });
	const pi = await startPi({ cwd, packages: [only("guard", "edit")], piSettings: { defaultTools: ["+apply_patch"] } });
	const { text, details } = await pi.call("read", { path: "a.js" });
	const lines = parseNumbered(text);
	expect(lines.get(source.split("\n").indexOf("last();") + 1)).toBe("last();");
	const newText = ["// keys", lines.get(1), lines.get(2), lines.get(3)].join("\n");
	await pi.call("edit", { path: "a.js", tag: details.view.tag, edits: [{ start: 1, end: 3, newText }] });
	const patch = (path, body) =>
		pi.call("apply_patch", { patch: `*** Begin Patch\n*** Update File: ${path}\n@@\n${body}\n*** End Patch` });
	await patch("a.js", `-${lines.get(1)}\n+${lines.get(1).replace("const", "let")}`);
	expect(readFileSync(join(cwd, "a.js"), "utf8")).toBe(`// keys\n${source.replace("const", "let")}`);
	expect((await patch("b.js", ` b();\n+${lines.get(1)}`)).text).toContain("is not from");
	const everything = JSON.stringify([pi.requests, pi.log, await pi.entries()]);
	expect([GITHUB, ...bodyOf(PEM)].filter((secret) => everything.includes(secret))).toEqual([]);
});

test("a script's nested calls are judged and masked too", async () => {
	const cwd = makeRepo({ "a.js": `// ${GITHUB}\n` });
	const pi = await startPi({ cwd, packages: [only("guard")], args: ["--tools", "bash,codemode"] });
	const code = `const { output } = await tools.bash({ command: "cat a.js" });
		return [[...output].reverse().join(""), await tools.bash({ command: "rm -r docs" }).catch(String)];`;
	expect((await pi.call("codemode", { code })).text).toMatch(/:deksam\[.*Guard stopped this/s);
});

test("a mask is restored in the file it came from, even by a later Pi, and refused anywhere else", async () => {
	const cwd = makeRepo({ "a.js": `const key = "${GITHUB}";\n`, "b.js": "\n", ".env": "MODE='a $& b'\r\n" });
	const first = await startPi({ cwd, packages: [only("guard")] });
	const [shown, env] = [(await bash(first, "cat a.js")).text, (await bash(first, "cat .env")).text];
	const pi = await startPi({ world: first.world });
	const disk = (name) => readFileSync(join(cwd, name), "utf8");
	await pi.call("edit", { path: "a.js", edits: [{ oldText: shown, newText: shown.replace("key", "token") }] });
	expect(disk("a.js")).toBe(`const token = "${GITHUB}";\n`);
	pi.reply("Allow once");
	await pi.call("write", { path: ".env", content: `${env}PORT=1\r\n` });
	expect(disk(".env")).toBe("MODE='a $& b'\r\nPORT=1\r\n");
	expect((await pi.call("write", { path: "b.js", content: shown })).text).toContain("is not from");
	expect((await bash(pi, `echo '${shown}' > a.js`)).text).toContain("holds a mask");
	expect(disk("b.js")).toBe("\n");
	expect(JSON.stringify([pi.requests, pi.log])).not.toContain(GITHUB);
});
