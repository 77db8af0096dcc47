import { expect, test } from "vitest";
import { isEnvFile, isSecretFile } from "../../extensions/shared/secret-files.ts";

const ENV_FILES = [".env", "app/.env.local", ".env.production.local", "C:\\app\\.ENV", "deploy/prod.env", ".dev.vars"];
const OTHER_SECRETS = ["id_rsa", "keys/id_ed25519_work", "tls.key", "server.pem", "cert-key.pem", "a.p12", ".netrc"];
const ORDINARY = [
	...[".env.example", ".env.local.sample", "example.env.dist", ".env.d.ts", "src/env.ts", ".envrc", ".env/bin/pip"],
	...["id_rsa.pub", "fullchain.pem", "ca.pem", "public_key.pem", "secrets.example.json", "src/credentials.ts"],
];

test("env files are told from their templates, other secrets and ordinary files", () => {
	const all = [...ENV_FILES, ...OTHER_SECRETS, ...ORDINARY];
	expect(all.filter(isEnvFile)).toEqual(ENV_FILES);
	expect(all.filter(isSecretFile)).toEqual([...ENV_FILES, ...OTHER_SECRETS]);
});
