// What counts as a declaration. The outer capture is its kind, or `scope` for what only contains declarations.
// `owner` is a container that is named rather than nested. Where two patterns take one name, the first wins.
import type { Grammar } from "./languages.ts";

const named = (kind: string, ...types: string[]) =>
	types.map((type) => `(${type} name: (_) @name) @${kind}`).join("\n");

const FUNCTION = "[(arrow_function) (function_expression) (generator_function)]";
const topLevel = (pattern: string) => `(program ${pattern}) (export_statement ${pattern})`;
const binding = (kind: string) => `(variable_declarator name: (identifier) @name) @${kind}`;

const SCRIPT = `
${named("function", "function_declaration", "generator_function_declaration")}
${named("class", "class_declaration", "class")}
${named("method", "method_definition")}
(variable_declarator name: (identifier) @name value: ${FUNCTION}) @function
(variable_declarator name: (identifier) @name value: (class !name)) @class
(pair key: [(property_identifier) (string)] @name value: ${FUNCTION}) @method
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: ${FUNCTION}) @method
(assignment_expression left: (identifier) @name right: ${FUNCTION}) @function
${named("function", "function_expression")}
${topLevel(`(lexical_declaration "const" ${binding("constant")})`)}
${topLevel(`(lexical_declaration "let" ${binding("variable")})`)}
${topLevel(`(variable_declaration ${binding("variable")})`)}`;

const TYPESCRIPT = `${SCRIPT}
${named("function", "function_signature")}
${named("class", "abstract_class_declaration")}
${named("method", "method_signature", "abstract_method_signature")}
${named("interface", "interface_declaration")}
${named("type", "type_alias_declaration")}
${named("enum", "enum_declaration")}
${named("module", "internal_module", "module")}
${named("constant", "enum_assignment")}
(enum_body name: (_) @name @constant)
(public_field_definition name: (_) @name value: ${FUNCTION}) @method
(interface_body (property_signature name: (_) @name type: (type_annotation (function_type))) @method)
(public_field_definition "static" name: (_) @name) @constant
(ambient_declaration (_ ${binding("constant")}))`;

const CALLABLE = [
	"(function_declarator declarator: [(identifier) (field_identifier) (destructor_name) (operator_name)])",
	"(pointer_declarator (function_declarator))",
	"(reference_declarator (function_declarator))",
];
const prototypes = (type: string) => CALLABLE.map((form) => `(${type} declarator: ${form} @name) @prototype`).join("");
const withBody = (kind: string, type: string) => `(${type} name: (_) @name body: (_)) @${kind}`;

export const QUERIES: Record<Grammar, string> = {
	javascript: `${SCRIPT}
		(field_definition property: (_) @name value: ${FUNCTION}) @method
		(field_definition "static" property: (_) @name) @constant`,
	typescript: TYPESCRIPT,
	tsx: TYPESCRIPT,
	python: `
		(decorated_definition (function_definition name: (_) @name)) @function
		(decorated_definition (class_definition name: (_) @name)) @class
		${named("function", "function_definition")}
		${named("class", "class_definition")}
		(type_alias_statement left: (_) @name) @type
		(assignment left: (identifier) @name right: (lambda)) @function
		(assignment left: (identifier) @name) @variable`,
	go: `
		${named("function", "function_declaration")}
		(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
		(type_spec name: (_) @name type: (struct_type)) @struct
		(type_spec name: (_) @name type: (interface_type)) @interface
		${named("type", "type_spec", "type_alias")}
		${named("method", "method_elem")}
		(const_spec (identifier) @name) @constant
		(var_spec (identifier) @name) @variable`,
	rust: `
		${named("function", "function_item", "function_signature_item")}
		${named("struct", "struct_item", "union_item")}
		${named("enum", "enum_item")}
		${named("interface", "trait_item")}
		${named("type", "type_item", "associated_type")}
		${named("module", "mod_item")}
		${named("macro", "macro_definition")}
		${named("constant", "const_item", "static_item", "enum_variant")}
		(impl_item type: (_) @name) @scope`,
	java: `
		${named("class", "class_declaration", "record_declaration")}
		${named("interface", "interface_declaration", "annotation_type_declaration")}
		${named("enum", "enum_declaration")}
		${named("method", "method_declaration", "constructor_declaration", "compact_constructor_declaration")}
		${named("method", "annotation_type_element_declaration")}
		${named("constant", "enum_constant")}
		(constant_declaration (variable_declarator name: (_) @name)) @constant
		(field_declaration (modifiers "static") (variable_declarator name: (_) @name)) @constant`,
	cpp: `
		(function_definition declarator: (_) @name) @function
		${prototypes("declaration")}
		${prototypes("field_declaration")}
		${withBody("class", "class_specifier")}
		${withBody("struct", "struct_specifier")}
		${withBody("struct", "union_specifier")}
		${withBody("enum", "enum_specifier")}
		(type_definition declarator: (_) @name) @type
		${named("type", "alias_declaration", "concept_definition")}
		${named("module", "namespace_definition")}
		${named("macro", "preproc_def", "preproc_function_def")}
		${named("constant", "enumerator")}
		(declaration (type_qualifier ["const" "constexpr"]) declarator: (init_declarator) @name) @constant
		(field_declaration (storage_class_specifier) declarator: (_) @name) @constant
		(declaration declarator: (init_declarator) @name) @variable`,
	"c-sharp": `
		${named("class", "class_declaration", "record_declaration")}
		${named("struct", "struct_declaration")}
		${named("interface", "interface_declaration")}
		${named("enum", "enum_declaration")}
		${named("type", "delegate_declaration")}
		${named("module", "namespace_declaration", "file_scoped_namespace_declaration")}
		${named("method", "method_declaration", "constructor_declaration", "destructor_declaration")}
		${named("function", "local_function_statement")}
		${named("property", "property_declaration")}
		${named("constant", "enum_member_declaration")}
		(field_declaration (modifier ["const" "static"])
			(variable_declaration (variable_declarator name: (_) @name))) @constant`,
	ruby: `
		${named("class", "class")}
		${named("module", "module")}
		${named("method", "method", "singleton_method", "alias")}
		(assignment left: (constant) @name) @constant`,
	php: `
		${named("function", "function_definition")}
		${named("method", "method_declaration")}
		${named("class", "class_declaration", "trait_declaration")}
		${named("interface", "interface_declaration")}
		${named("enum", "enum_declaration")}
		${named("module", "namespace_definition")}
		${named("constant", "enum_case")}
		(const_element . (name) @name) @constant`,
	bash: `
		${named("function", "function_definition")}
		(program (variable_assignment name: (variable_name) @name) @variable)
		(declaration_command (variable_assignment name: (variable_name) @name) @variable)`,
};
