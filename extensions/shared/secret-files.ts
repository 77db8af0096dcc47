const TEMPLATE = /[._-](example|examples|sample|template|tmpl|tpl|dist|defaults?|schema|skel)([._-]|$)/;
// `.env.ts`, `.env.d.ts` and `.env.md` are code and prose about the environment.
const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|md|txt|html)$/;
const ENV = /^\.env([._-].*)?$|\.env$|^\.dev\.vars(\..*)?$/;

const KEY = /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)|\.(key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/;
// Most `.pem` files that are named as certificates or public keys are just that.
const PEM = /^(?!.*(cert|chain|pub|\bca\b|bundle|csr|crl|dhparam)).*\.pem$|(priv|(?<!pub|public[._-]?)key).*\.pem$/;
const LOGIN =
	/^([._]netrc|\.pgpass|\.git-credentials|\.pypirc|\.htpasswd|\.vault-token|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|(client_secret|service[_-]?account).*\.json|.*\.tfstate(\.backup)?)$/;

const nameOf = (path: string) => (path.split(/[\\/]/).at(-1) ?? "").toLowerCase();

/** Whether a path names a file of environment variables, such as `.env.local`, and not a template for one. */
export function isEnvFile(path: string): boolean {
	const name = nameOf(path);
	return ENV.test(name) && !TEMPLATE.test(name) && !SOURCE.test(name);
}

/** Whether a path, by its name alone, is a file that holds secrets: an `.env` file, a private key or a login. */
export function isSecretFile(path: string): boolean {
	const name = nameOf(path);
	return isEnvFile(name) || (!TEMPLATE.test(name) && (KEY.test(name) || PEM.test(name) || LOGIN.test(name)));
}
