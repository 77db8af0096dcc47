// One file for each language, and its declarations as "kind Container.name first-last".
// Every name that starts with "ghost" is in a comment or a string, or is a local value.
export const SAMPLES = {
	"a.ts": [
		`// function ghostLine() {
export const LIMIT = 5;
const text = \`
function ghostTemplate() { \${\`class ghostInner {\`} }\`;
export interface Shape<in out T extends { id: 1 }> {
	area(): number;
}
export class Circle {
	grow = (by: number) => {
		const ghostLocal = /[{'"]/;
	};
	static async load(
		path: string,
	): Promise<void> {
		if (path) {
			function inner() {}
		}
	}
}
type Id = string;
enum Colour { Red }
export const api = {
	get(id) { return id; },
};`,
		`constant LIMIT 2-2, constant text 3-4, interface Shape 5-7, method Shape.area 6-6, class Circle 8-19,
		method Circle.grow 9-11, method Circle.load 12-18, function load.inner 16-16, type Id 20-20, enum Colour 21-21,
		constant Colour.Red 21-21, constant api 22-24, method api.get 23-23`,
	],
	"b.ts": [
		"export const map: {\n  <A>(a: A): A\n  <A, B>(a: A, b: B): B\n} = dual(2)\ninterface Place {\n  name: string\n  in: 1\n  near(): void\n}",
		"constant map 1-4, interface Place 5-9, method Place.near 8-8",
	],
	"a.tsx": [
		"export function Link() {\n\treturn <a>it's at http://x.y/{id}</a>;\n}\nconst After = () => <b />;",
		"function Link 1-3, function After 4-4",
	],
	"a.js": [
		'/* class ghost {} */\n(function () {\n\tQueue.prototype.push = function () {\n\t\treturn "function ghostText() {";\n\t};\n})();\nvar count;\nrun({\n\t/** Doc */\n\tlater (a = f(g())) {},\n});',
		"method Queue.push 3-5, variable count 7-7, method later 10-10",
	],
	"a.py": [
		`MAX_SIZE = 3
class Cart:
    """
def ghost_doc(): pass
"""
    @property
    def total(
        self,
    ):
        ghost_local = [
1]
        return 0

# def ghost_comment():
async def outer():
    if True:
        def inner():
            pass`,
		"constant MAX_SIZE 1-1, class Cart 2-12, method Cart.total 6-12, function outer 15-18, function outer.inner 17-18",
	],
	"a.go": [
		"package a\nconst One, Two = 1, 2\nvar raw = `\nfunc ghostRaw() {`\ntype List[T any] struct{ n int }\ntype Reader interface {\n\tRead() error\n}\nfunc (l *List[T]) Len() int {\n\treturn '}'\n}",
		`constant One 2-2, constant Two 2-2, variable raw 3-4, struct List 5-5, interface Reader 6-8,
		method Reader.Read 7-7, method List.Len 9-11`,
	],
	"a.rs": [
		`const TEXT: &str = r#"fn ghost() { " "#;\nstruct Pair<'a>(&'a str);\nimpl<'a> Show for Pair<'a> {\n    fn show(&self) {\n        // fn ghost_too() {\n    }\n}\ntrait Show { fn show(&self); }`,
		"constant TEXT 1-1, struct Pair 2-2, method Pair.show 4-6, interface Show 8-8, method Show.show 8-8",
	],
	"A.java": [
		'class A {\n  static final int MAX = 1;\n  @Test\n  void run() {\n    String s = """\n      class ghost {""";\n    new Thread() { public void stop() {} };\n  }\n}',
		"class A 1-9, constant A.MAX 2-2, method A.run 3-8, method run.stop 7-7",
	],
	"a.c": [
		'#define SIZE 4\ntypedef struct node { int v; } node_t;\nstatic char **\nsplit(char *s) {\n  int ghost = 1;\n  return "int ghost_text() {";\n}',
		"macro SIZE 1-1, type node_t 2-2, struct node_t.node 2-2, function split 3-7",
	],
	"a.cpp": [
		"namespace ui {\nclass UI_API Box {\n  int size() const;\n};\nUI_INLINE int Box::size() const LOCKS_HELD(m) { return 1; }\nbool operator==(Box a, Box b) { return true; }\n}",
		"module ui 1-7, class ui.Box 2-4, prototype Box.size 3-3, method Box.size 5-5, function ui.operator== 6-6",
	],
	"A.cs": [
		'namespace App {\n  class A {\n    const int Max = 1;\n    int Size { get; set; }\n    void Run() {\n      var s = @"class ghost {\\";\n      int Twice(int n) => n * 2;\n    }\n  }\n}',
		"module App 1-10, class App.A 2-9, constant A.Max 3-3, property A.Size 4-4, method A.Run 5-8, function Run.Twice 7-7",
	],
	"a.rb": [
		"module Shop\n  RATE = 2\n  class Cart\n    def self.empty?\n      <<~X\n        def ghost\n      X\n    end\n    def <=>(other) end\n  end\nend",
		"module Shop 1-11, constant Shop.RATE 2-2, class Shop.Cart 3-10, method Cart.empty? 4-8, method Cart.<=> 9-9",
	],
	"a.php": [
		"<?php\nclass Cart {\n  const MAX = 1;\n  function add() {\n    # function ghost() {\n    return <<<X\nclass ghost_too {\nX;\n  }\n}\nfunction helper() {}",
		"class Cart 2-10, constant Cart.MAX 3-3, method Cart.add 4-9, function helper 11-11",
	],
	"a.sh": [
		"ROOT=/\nbuild() {\n  local ghost=1\n  case $1 in a) ;; esac\n  cat <<X\nghost_too() { :; }\nX\n}",
		"constant ROOT 1-1, function build 2-8",
	],
};
