const PROSE = /\.(md|markdown|rst|adoc|asciidoc|txt)$|(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(S|LOG))$/i;
/** Text that programs read. */
const INPUT =
	/(^|\/)(CMakeLists|conanfile|runtime|[\w.-]*(requirements|constraints)[\w./-]*)\.txt$|(^|\/)(tests?|test[_-]?data|_*(fixtures?|snapshots)_*)\/(?!README)/i;

/** Whether changing this file gives no reason to run the checks. */
export const isProse = (path: string): boolean => PROSE.test(path) && !INPUT.test(path);
