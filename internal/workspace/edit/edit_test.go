package edit

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ramify/ramify/internal/workspace/patch"
)

type files map[string]string

func (f files) Editable() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) Read(path string) (string, error) {
	if text, ok := f[path]; ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

const (
	sum      = "package calc\n\nfunc Sum(a, b int) int {\n\treturn a - b\n}\n\nfunc Zero() int {\n\treturn 0\n}\n"
	fixedSum = "package calc\n\nfunc Sum(a, b int) int {\n\treturn a + b\n}\n\nfunc Zero() int {\n\treturn 0\n}\n"
	mend     = "<<<<<<< SEARCH\n\treturn a - b\n=======\n\treturn a + b\n>>>>>>> REPLACE\n"
	mendHunk = " func Sum(a, b int) int {\n-\treturn a - b\n+\treturn a + b\n }\n"
	shapes   = "import math\n\n@cache\ndef area(r):\n    return r\n\n# A box.\nclass Box:\n    def size(self):\n        return 0\n\n    def top(self):\n        return 1\n"
	gone     = "(deleted)"
)

var folder = files{
	"calc/sum.go": sum, "dos.txt": "one\r\ntwo\r\nthree\r\n", "mixed.txt": "one\r\ntwo\nthree\r\n", "bare.txt": "one\ntwo",
	"my notes é.txt": "old\n", "twice.py": "x = 1\na = 0\nb = 0\nc = 0\nd = 0\nx = 1\n", "README.md": "# Title\n",
	"title.rst": "Old\n=======\ntext\n", "bom.txt": "\ufeffold\n", "a/x.txt": "old\n", "shapes.py": shapes,
	"numbers.py": "low = 15\nhigh = 2.5\n",
}

// apply takes three apostrophes for a fence.
func apply(reply string) (files, error) {
	changed, err := Apply(strings.ReplaceAll(reply, "'''", "```"), folder)
	got := files{}
	for path, text := range changed {
		if got[path] = gone; text != nil {
			got[path] = *text
		}
	}
	return got, err
}

func search(before, after string) string {
	return "<<<<<<< SEARCH\n" + before + "\n=======\n" + after + "\n>>>>>>> REPLACE\n"
}

func TestFormsOfOneEdit(t *testing.T) {
	whole := "'''go\n" + fixedSum + "'''\n"
	for name, reply := range map[string]string{
		"whole":                    "It subtracts.\n\ncalc/sum.go\n" + whole + "Done.",
		"path in bold":             "**calc/sum.go**\n\n" + whole,
		"path in backticks":        "`calc/sum.go`:\n" + whole,
		"path in a heading":        "### File: `./calc/sum.go` (updated)\n" + whole,
		"path in a list":           "1. **`calc/sum.go`**:\n" + whole,
		"path in a sentence":       "Here is the corrected `calc/sum.go`:\n" + whole,
		"path after the fence":     "'''go:calc/sum.go\n" + fixedSum + "'''",
		"path in a comment":        "'''go\n// calc/sum.go\n" + fixedSum + "'''",
		"path without its folder":  "sum.go\n" + whole,
		"no path":                  "Try this:\n" + whole,
		"quoted before it is made": "In calc/sum.go:\n'''go\nreturn a - b\n'''\ncalc/sum.go\n" + whole,
		"beside a command":         "calc/sum.go\n" + whole + "Then run:\n'''\ngo test ./...\n'''",
		"one function alone":       "calc/sum.go\n'''go\nfunc Sum(a, b int) int {\n\treturn a + b\n}\n'''",
		"a reply with CRLF":        strings.ReplaceAll("calc/sum.go\n"+whole, "\n", "\r\n"),

		"search":                    "calc/sum.go\n" + mend,
		"search in a fence":         "calc/sum.go\n'''go\n" + mend + "'''",
		"path inside the fence":     "'''\ncalc/sum.go\n" + mend + "'''",
		"search without a path":     mend,
		"search inside a line":      "calc/sum.go\n" + search("a - b", "a + b"),
		"search with spaces":        "calc/sum.go\n" + search("    return a - b", "    return a + b"),
		"search without its indent": "calc/sum.go\n" + search("return a - b", "return a + b"),

		"diff":                   "--- a/calc/sum.go\n+++ b/calc/sum.go\n@@ -3,3 +3,3 @@\n" + mendHunk + "\n- I fixed it.",
		"diff from git":          "'''diff\ndiff --git a/calc/sum.go b/calc/sum.go\nindex 1..2 100644\n--- a/calc/sum.go\n+++ b/calc/sum.go\n@@ -3,3 +3,3 @@\n" + mendHunk + "'''",
		"diff without prefixes":  "--- calc/sum.go\t2024-01-01\n+++ calc/sum.go\n@@ -3,3 +3,3 @@\n" + mendHunk + "That is all.",
		"wrong numbers":          "--- a/calc/sum.go\n+++ b/calc/sum.go\n@@ -40,1 +7,19 @@ func Sum\n" + mendHunk,
		"no numbers":             "calc/sum.go\n'''diff\n@@ ... @@\n" + mendHunk + "'''",
		"no header at all":       "calc/sum.go\n'''diff\n" + mendHunk + "'''",
		"context without spaces": "--- a/calc/sum.go\n+++ b/calc/sum.go\n@@ -1,4 +1,4 @@\npackage calc\n\nfunc Sum(a, b int) int {\n-\treturn a - b\n+\treturn a + b\n",
	} {
		if name == "context without spaces" {
			reply = "'''diff\n" + reply + "'''"
		}
		if got, err := apply(reply); err != nil || !maps.Equal(got, files{"calc/sum.go": fixedSum}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestEditsKeepWhatTheyDoNotMean(t *testing.T) {
	for _, tt := range []struct {
		name, reply string
		want        files
	}{
		{"CRLF stays", "dos.txt\n" + search("two", "2\n2.5"), files{"dos.txt": "one\r\n2\r\n2.5\r\nthree\r\n"}},
		{"CRLF stays in a whole file", "dos.txt\n'''\none\n2\n'''", files{"dos.txt": "one\r\n2\r\n"}},
		{"mixed ends stay", "mixed.txt\n'''\n1\ntwo\nthree\n'''", files{"mixed.txt": "1\r\ntwo\nthree\r\n"}},
		{"no final newline stays", "bare.txt\n" + search("two", "2"), files{"bare.txt": "one\n2"}},
		{"a diff adds one", "--- a/bare.txt\n+++ b/bare.txt\n@@ -2 +2 @@\n-two\n\\ No newline at end of file\n+two\n", files{"bare.txt": "one\ntwo\n"}},
		{"a byte order mark stays", "bom.txt\n" + search("old", "new"), files{"bom.txt": "\ufeffnew\n"}},
		{"an odd name", "my notes é.txt\n'''\nnew\n'''", files{"my notes é.txt": "new\n"}},
		{"an odd name in quotes", "--- \"a/my notes \\303\\251.txt\"\n+++ \"b/my notes \\303\\251.txt\"\n@@ -1 +1 @@\n-old\n+new\n", files{"my notes é.txt": "new\n"}},
		{"a folder named a", "--- a/x.txt\n+++ a/x.txt\n@@ -1 +1 @@\n-old\n+new\n", files{"a/x.txt": "new\n"}},
		{"a line number tells twins apart", "--- a/twice.py\n+++ b/twice.py\n@@ -6 +6 @@\n-x = 1\n+x = 2\n", files{"twice.py": "x = 1\na = 0\nb = 0\nc = 0\nd = 0\nx = 2\n"}},
		{"a line like the divider", "title.rst\n" + search("Old\n=======", "New\n======="), files{"title.rst": "New\n=======\ntext\n"}},
		{"fences in Markdown", "README.md\n'''markdown\n# T\n'''sh\nmake\n'''\nand\n'''\nout\n'''\nend\n'''\n\ndos.txt\n'''\n1\n'''",
			files{"README.md": "# T\n```sh\nmake\n```\nand\n```\nout\n```\nend\n", "dos.txt": "1\r\n"}},
		{"a new file", "pkg/__init__.py\n'''\n'''\n__main__.py\n'''python\npass\n'''", files{"pkg/__init__.py": "", "__main__.py": "pass\n"}},
		{"a new file by a diff", "--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1,9 @@\n+a\n+\n+b\n", files{"new.txt": "a\n\nb\n"}},
		{"a new file by an empty search", "new.txt\n<<<<<<< SEARCH\n=======\na\n>>>>>>> REPLACE", files{"new.txt": "a\n"}},
		{"deleted by a diff", "--- a/dos.txt\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-one\n", files{"dos.txt": gone}},
		{"deleted by a line", "DELETE dos.txt", files{"dos.txt": gone}},
		{"renamed", "diff --git a/bare.txt b/moved.txt\nrename from bare.txt\nrename to moved.txt\n", files{"bare.txt": gone, "moved.txt": "one\ntwo"}},
		{"a function alone", "shapes.py\n'''\ndef area(r):\n    return 2\n'''", files{"shapes.py": strings.Replace(shapes, "return r", "return 2", 1)}},
		{"with the lines above it", "Change `area` in `shapes.py`:\n'''\n@fast\ndef area(x):\n    return x\n'''",
			files{"shapes.py": strings.Replace(shapes, "@cache\ndef area(r):\n    return r", "@fast\ndef area(x):\n    return x", 1)}},
		{"a method alone", "shapes.py\n'''\ndef size(self):\n    return 2\n'''", files{"shapes.py": strings.Replace(shapes, "return 0", "return 2", 1)}},
		{"two blocks for two functions", "shapes.py\n'''\ndef size(self):\n    return 2\n'''\nshapes.py\n'''\ndef area(r):\n    return 3\n'''",
			files{"shapes.py": strings.NewReplacer("return 0", "return 2", "return r", "return 3").Replace(shapes)}},
		{"functions of two files, among words", "First:\n'''go\nfunc Sum(a, b int) int {\n\treturn a + b\n}\n'''\nThen in `shapes.py`:\n'''\ndef area(r):\n    return 2\n'''",
			files{"calc/sum.go": fixedSum, "shapes.py": strings.Replace(shapes, "return r", "return 2", 1)}},
		{"a function with a new helper", "shapes.py\n'''\ndef area(r):\n    return f()\n\ndef f():\n    return 2\n'''",
			files{"shapes.py": strings.Replace(shapes, "return r", "return f()\n\ndef f():\n    return 2", 1)}},
		{"a whole file may lose its start", "shapes.py\n'''\ndef area(r):\n    return 2\nprint(area(1))\n'''", files{"shapes.py": "def area(r):\n    return 2\nprint(area(1))\n"}},
		{"a whole file may drop a class", "shapes.py\n'''\nimport math\n\ndef area(r):\n    return 2\n'''", files{"shapes.py": "import math\n\ndef area(r):\n    return 2\n"}},
		{"so may one that begins as the file does", "Here is `shapes.py`:\n'''\nimport math\n\ndef area(r):\n    return 2\n'''", files{"shapes.py": "import math\n\ndef area(r):\n    return 2\n"}},
		{"two blocks under one path", "dos.txt\n'''\n" + search("one", "1") + "'''\nAlso:\n'''\n" + search("three", "3") + "'''", files{"dos.txt": "1\r\ntwo\r\n3\r\n"}},
	} {
		got, err := apply(tt.reply)
		if diff := cmp.Diff(tt.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", tt.name, err, diff)
		}
	}
}

func TestAWholeFileKeepsTheCommentAtItsTop(t *testing.T) {
	const licence, script = "/*\n * Licensed to you.\n */\n\n", "#!/usr/bin/python3\n# Areas.\n"
	const doc, imports = "\"\"\"Spans.\n\nThey are half open.\n\"\"\"\n\n", "import math\n\nLIMIT = 3\n\n\n"
	const end, fixedEnd = "def end(a):\n    return a\n", "def end(a, b=0):\n    return max(a, b)\n"
	wider := strings.Replace(shapes, "return r", "return 2", 1)
	for _, tt := range []struct{ name, before, block, want string }{
		{"a docstring", doc + end, fixedEnd, doc + fixedEnd},
		{"one of a line, below a comment", script + "'''Spans.'''\n" + imports + end, imports + fixedEnd,
			script + "'''Spans.'''\n" + imports + fixedEnd},
		{"all above the first function", doc + imports + end, fixedEnd, doc + imports + fixedEnd},
		{"and its decorator", imports + "@cache\n" + end, fixedEnd, imports + "@cache\n" + fixedEnd},
		{"unless it has a new one", imports + "@cache\n" + end, "@timed\n" + fixedEnd, imports + "@timed\n" + fixedEnd},
		{"a new docstring replaces the old", doc + end, "'''Ends.'''\n" + fixedEnd, "'''Ends.'''\n" + fixedEnd},
		{"a block with other imports is whole", imports + end, "import os\n" + fixedEnd, "import os\n" + fixedEnd},
		{"a licence", licence + sum, fixedSum, licence + fixedSum},
		{"a script's first lines", script + shapes, wider, script + wider},
		{"unless that is the change", licence + sum, sum, sum},
		{"or there is another", licence + sum, "// Copyright us.\n" + fixedSum, "// Copyright us.\n" + fixedSum},
		{"a comment takes only a comment's place", licence + "//go:build old\n\n// Of sums.\n" + sum, "// Sums.\n" + fixedSum,
			licence + "//go:build old\n\n// Sums.\n" + fixedSum},
		{"above a new import", script + doc + imports + end, "import os\n" + imports + fixedEnd,
			script + doc + "import os\n" + imports + fixedEnd},
		{"between parts that are there", "#!/bin/py\n# Copyright us.\n" + doc + imports + end,
			"#!/bin/py\n'''Ends.'''\n" + imports + fixedEnd, "#!/bin/py\n# Copyright us.\n'''Ends.'''\n" + imports + fixedEnd},
		{"below a new first line", doc + imports + end, "#!/bin/py\n" + imports + fixedEnd, "#!/bin/py\n" + doc + imports + fixedEnd},
		{"in a script without functions", "#!/bin/sh\n# MIT License\n\nls\n", "set -e\nls -l\n", "#!/bin/sh\n# MIT License\n\nset -e\nls -l\n"},
		{"in a file that loses a function", doc + imports + end + "def gone():\n    pass\n", "import os\n" + fixedEnd, doc + "import os\n" + fixedEnd},
		{"or it has moved", "// Of sums.\n" + sum, fixedSum + "// Of sums.\n", fixedSum + "// Of sums.\n"},
		{"a directive is no comment", "#include <a.h>\nstruct a {};\n", "#include <b.h>\nstruct a { int b; };\n",
			"#include <b.h>\nstruct a { int b; };\n"},
		{"in a file of settings", "# Agreed with finance.\nrate: 1\n", "rate: 2\n", "# Agreed with finance.\nrate: 2\n"},
		{"beside one that is copied", "# One.\n\n# Two.\nrate: 1\n", "# Two.\nrate: 2\n", "# One.\n\n# Two.\nrate: 2\n"},
	} {
		changed, err := Apply("f.txt\n```\n"+tt.block+"```", files{"f.txt": tt.before})
		if err != nil {
			t.Errorf("%s: %v", tt.name, err)
		} else if got := *changed["f.txt"]; got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAHeadingIsNoComment(t *testing.T) {
	changed, err := Apply("f.md\n```\none\n2\n```", files{"f.md": "# Title\none\ntwo\n"})
	if err != nil || *changed["f.md"] != "one\n2\n" {
		t.Errorf("got %v and %v", changed, err)
	}
}

func TestBadEditsGoBackWhole(t *testing.T) {
	const good = "dos.txt\n'''\nfine\n'''\n"
	for _, tt := range []struct{ reply, want string }{
		{"calc/sum.go\n" + search("\treturn a * b", "\treturn a + b"), "func Sum(a, b int) int {\n\treturn a - b\n}"},
		{"--- a/calc/sum.go\n+++ b/calc/sum.go\n@@ -8 +8 @@\n-\treturn 00\n+\treturn 1\n", "func Zero() int {\n\treturn 0"},
		{"twice.py\n" + search("x = 1", "x = 2"), "2 times, as at lines 1, 6"},
		{"--- a/twice.py\n+++ b/twice.py\n@@ -60 +60 @@\n-x = 1\n+x = 2\n", "2 times"},
		{"calc/sum.go\n'''go\npackage calc\n\n// ... rest unchanged\n'''", "leaves out a part"},
		{"twice.py\n'''\nx = 2\n# (rest of the file stays)\n'''", "leaves out a part"},
		{"twice.py\n'''\nx = 2\n...\n'''", "leaves out a part"},
		{"calc/sum.go\n'''go\nfunc Add(a, b int) int { return a + b }\n'''", `lacks the line "package calc"`},
		{"In `shapes.py`:\n'''\nimport os\n\ndef area(r):\n    return 1\n'''", `lacks the line "class Box:"`},
		{"calc/sum.go\n'''go\npackage calc\n", "not closed"},
		{"calc/sum.go\n<<<<<<< SEARCH\nx\n=======\ny\n", "does not end"},
		{"numbers.py\n" + search("low = 1", "low = 2"), "nearest"},
		{"numbers.py\n" + search("high = 2", "high = 3"), "nearest"},
		{"numbers.py\n" + search("ow = 15", "ow = 2"), "nearest"},
		{"--- twice.py\n+++ \n", "does not say which file"},
		{"none.go\n" + search("x", "y"), "there is no file none.go"},
	} {
		if got, err := apply(good + tt.reply); err == nil || !strings.Contains(err.Error(), tt.want) || len(got) > 0 {
			t.Errorf("%q: got %q and %v, want only an error with %q", tt.reply, got, err, tt.want)
		}
	}
	if _, err := apply("I would add, and not subtract."); err != ErrNone { //nolint:errorlint // it is not wrapped
		t.Errorf("prose: got %v", err)
	}
}

func TestAnExactDiffIsTakenExactly(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "\n", "\tc\n", "- d\n", "+e\n", "-- f\n"}), 1, 25)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		if before == after {
			return
		}
		diff := patch.Format(patch.Header{Path: "f.txt"}, before, after)
		got, err := Apply(diff, files{"f.txt": before})
		if err != nil || *got["f.txt"] != after {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}

func FuzzApply(f *testing.F) {
	f.Add("calc/sum.go\n" + mend)
	f.Add("--- a/mixed.txt\n+++ b/mixed.txt\n@@ -2 +2 @@\n-two\n+2\n")
	f.Add("README.md\n```\n```\n```")
	f.Fuzz(func(t *testing.T, reply string) {
		if changed, err := Apply(reply, folder); (err == nil) != (len(changed) > 0) {
			t.Errorf("got %d files and %v", len(changed), err)
		}
	})
}
