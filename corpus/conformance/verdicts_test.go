// Package conformance holds the parser and the resolver to the verdicts of Nix itself.
package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// A syntaxCase is a small input with what Nix 2.26 makes of it.
type syntaxCase struct {
	Source    string `json:"source"`
	Bytes     []byte `json:"source_base64"` // instead of a Source that is not UTF-8
	Valid     bool   `json:"valid"`
	Undefined bool   `json:"undefined_variable"`
}

func syntaxCases(t *testing.T) []syntaxCase {
	t.Helper()
	var cases []syntaxCase
	for line := range strings.Lines(read(t, testenv.Shared(t, "conformance/syntax-cases.jsonl"))) {
		var c syntaxCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		c.Source += string(c.Bytes)
		cases = append(cases, c)
	}
	return cases
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func hasUndefined(file *nixparse.File) bool {
	table := scope.New(file)
	return slices.ContainsFunc(table.References(), func(ref nixparse.Node) bool { return table.Resolve(ref).Undefined() })
}

func TestSyntaxCases(t *testing.T) {
	cases := syntaxCases(t)
	if len(cases) < 360 {
		t.Errorf("found %d cases, want 360", len(cases))
	}
	for _, c := range cases {
		file, err := nixparse.Parse(c.Source)
		if (err == nil) != c.Valid {
			t.Errorf("%q: valid in Nix: %v; got error: %v", c.Source, c.Valid, err)
		} else if err == nil && hasUndefined(file) != c.Undefined {
			t.Errorf("%q: undefined variable in Nix: %v; got the opposite", c.Source, c.Undefined)
		}
	}
}

func TestLanguageTests(t *testing.T) {
	paths := nixFiles(t, testenv.Shared(t, "conformance/nix-lang"))
	if len(paths) < 492 {
		t.Errorf("found %d files, want 492", len(paths))
	}
	for _, path := range paths {
		valid := strings.Contains(filepath.ToSlash(path), "nix-lang/accept/")
		if _, err := nixparse.Parse(read(t, path)); (err == nil) != valid {
			t.Errorf("%s: valid in Nix: %v; got error: %v", path, valid, err)
		}
	}
}

func nixFiles(t *testing.T, root string) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".nix" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
