// Web addresses that carry data out.
import { names } from "./commands/call.ts";
import { type Finding, finding } from "./findings.ts";
import { SECRET_NAME } from "./secrets/names.ts";

const LONG_QUERY = 200;
/** A stretch without separators that is longer than any hash. */
const LONG_TOKEN = /[\w+=%]{100}/;

const WELL_KNOWN = names(`github.com api.github.com raw.githubusercontent.com docs.github.com gitlab.com npmjs.com
	registry.npmjs.org registry.yarnpkg.com jsr.io nodejs.org typescriptlang.org react.dev developer.mozilla.org pypi.org
	files.pythonhosted.org docs.python.org crates.io docs.rs doc.rust-lang.org go.dev pkg.go.dev proxy.golang.org
	rubygems.org ruby-doc.org packagist.org php.net repo.maven.apache.org repo1.maven.org search.maven.org nuget.org
	api.nuget.org hex.pm hexdocs.pm pub.dev docs.oracle.com learn.microsoft.com developer.apple.com developer.android.com
	docs.aws.amazon.com docs.docker.com hub.docker.com kubernetes.io postgresql.org sqlite.org en.cppreference.com
	stackoverflow.com en.wikipedia.org`);

export const isLocalHost = (host: string): boolean =>
	/^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.docker\.internal)$/i.test(host);

/** `holdsSecret` says whether a text has a secret in it. */
export function addressFindings(address: string, holdsSecret: (text: string) => boolean): Finding[] {
	const url = URL.parse(address);
	if (!url?.hostname || isLocalHost(url.hostname) || WELL_KNOWN.has(url.hostname.replace(/^www\./, ""))) return [];
	const namesKey = [...url.searchParams].some(([name, value]) => value.length >= 8 && SECRET_NAME.test(name));
	const isLong = url.search.length > LONG_QUERY || LONG_TOKEN.test(url.pathname);
	const carried = url.password ? "a password" : namesKey || holdsSecret(address) ? "a key" : isLong && "a lot of text";
	if (!carried) return [];
	const does = `sends ${carried} to ${url.hostname} in a web address`;
	return [{ ...finding("address", "address-with-data", does), subject: url.hostname }];
}
