/** The name of a variable or a query parameter that holds a secret. */
export const SECRET_NAME =
	/(secret|token|passw(or)?d|passphrase|credentials?|(api|access|private|master|auth)_?key|(^|[_-])(key|pass|pw|auth|pat|salt|dsn|cookie|webhook)|_pwd)(?![a-z])(?![_-]?(file|path|dir|sock|id|name|ttl|type|header|mode|provider|limit|length)\b)/i;

const STAND_IN =
	/^(\$[A-Z_]+$|\$\d$|[$#]?[{(].*[)}]$|%s$|%\(|<.*>$|\*+$|\.\.\.|(your|my|example|dummy|fake|change|replace)[_-]?(me|this|\w*(key|token|secret|password))|x{4})|^(pass(word|wd)?|pwd?|secret|token|user|root|admin|guest|postgres|mysql|redis|example|sample|default|test(ing)?|dev(elopment)?|local(host)?|none|null|true|false|bar|\d{1,5})$/i;

/** A value that only stands for a secret, or that every tutorial uses. Masking it would garble ordinary text. */
export const isPlaceholder = (value: string): boolean => STAND_IN.test(value);
