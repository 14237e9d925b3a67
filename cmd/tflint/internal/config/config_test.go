package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/cmd/tflint/internal/walk"
	"tflint/rules"
	"tflint/rules/catalog"
)

func decoded(text string) (*File, error) {
	file := &File{Name: "c.toml", bases: []string{"/p"}}
	return file, file.decode([]byte(text))
}

func TestReleaseSpellings(t *testing.T) {
	for text, want := range map[string]catalog.Release{
		`nixpkgs = "25.05"`:                  2505,
		`nixpkgs = 25.05`:                    2505,
		`nixpkgs = 17.10 # not 17.1`:         1710,
		`nixpkgs = 'nixos-25.05'`:            2505,
		`"nixpkgs" = "unstable"`:             catalog.Newest,
		"\ufeff# x\r\nnixpkgs = 24.11\r\n":   2411,
		"# caf\xe9\n\tnixpkgs\t=\t\"24.11\"": 2411,
		"":                                   0,
	} {
		if file, err := decoded(text); err != nil || file.Nixpkgs != want {
			t.Errorf("%q gives %v, %v; want %v", text, file.Nixpkgs, err, want)
		}
	}
}

func TestErrorsGivePlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n  selct = []":                        `c.toml:2:3: unknown key "selct"; did you mean "select"?`,
		"extend_select = []":                    `c.toml:1:1: unknown key "extend_select"; did you mean "extend-select"?`,
		"[per-file-ignore]":                     `c.toml:1:2: unknown key "per-file-ignore"; did you mean "per-file-ignores"?`,
		"[select]":                              `c.toml:1:2: the only table is`,
		"ignore = [\r\n  \"stdenv_lib\",\r\n]":  `c.toml:2:3: unknown rule "stdenv_lib"; did you mean "stdenv-lib"?`,
		"\ufeffnixpkgs = 25.5":                  `c.toml:1:11: unknown release "25.5"; did you mean "25.05"?`,
		`nixpkgs = "nixos-unstabel"`:            `c.toml:1:11: unknown release "nixos-unstabel"; did you mean "unstable"?`,
		"nixpkgs = []":                          `c.toml:1:1: nixpkgs takes one version`,
		"nixpkgs.x = 1":                         `c.toml:1:1: nixpkgs is not a table`,
		`cuda = "new"`:                          `c.toml:1:8: unknown CUDA version "new"`,
		"select = [1]":                          `c.toml:1:1: select takes a list of strings`,
		"select = true":                         `c.toml:1:1: select takes a list of strings`,
		"select = []\nselect = []":              `c.toml:2:1: select is set twice`,
		`exclude = ["é", "a["]`:                 `c.toml:1:17: "a[" is not a valid glob`,
		`exclude = ["!a"]`:                      `c.toml:1:12: glob "!a": negation is not supported`,
		"per-file-ignores = []":                 `c.toml:1:1: per-file-ignores is a table`,
		"[per-file-ignores]\nignore = []":       `c.toml:2:1: ignore stands below [per-file-ignores]`,
		"[per-file-ignores]\n'*.nix' = ['lib']": `c.toml:2:12: unknown rule "lib"; did you mean "stdenv-lib"?`,
		"\nselect = [":                          `c.toml:2:`,
		"<<<<<<< HEAD\n":                        `c.toml:1:1: not valid TOML`,
		"\xff\xfes\x00":                         `c.toml:1:1: the file is UTF-16`,
	} {
		if _, err := decoded(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives\n%v, want\n%s", text, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("nixpkgs = 25.05\nexclude = ['a/**']\n[per-file-ignores]\n'*.nix' = ['syntax']\n")
	f.Add("per-file-ignores = { a.b = 'syntax' }\n[[select]]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := decoded(text); err != nil && !strings.HasPrefix(err.Error(), "c.toml:") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"old.nix", "/p/a/b/old.nix", true},
		{"*.gen.nix", "/p/a/x.gen.nix", true},
		{"*.gen.nix", "/elsewhere/x.gen.nix", true},
		{"vendor", "/p/a/vendor/b/x.nix", true},
		{"vendor", "/p/vendors/x.nix", false},
		{"vendor/", "/p/a/vendor/x.nix", true},
		{"x.nix/", "/p/x.nix", false},
		{"p", "/p/x.nix", false},
		{"a/*.nix", "/p/a/x.nix", true},
		{"a/*.nix", "/p/b/a/x.nix", false},
		{"a/*.nix", "/p/a/b/x.nix", false},
		{"a/**", "/p/a/b/x.nix", true},
		{"a/**", "/pa/x.nix", false},
		{"**/b/*.nix", "/p/a/b/x.nix", true},
		{"./x.nix", "/p/x.nix", true},
		{"/x.nix", "/p/a/x.nix", false},
		{"../q/**", "/q/x.nix", true},
		{"{a,b}/x.nix", "/p/b/x.nix", true},
		{"x[1].nix", "/p/x[1].nix", true},
	} {
		g, err := parseGlob(c.glob)
		if got := g.matches([]string{"/p"}, c.path, false); err != nil || got != c.want {
			t.Errorf("%s on %s gives %v, %v", c.glob, c.path, got, err)
		}
	}
}

func TestLaterLayersWin(t *testing.T) {
	lib, _ := rules.Named("stdenv-lib")
	only := []*rules.Rule{lib}
	for name, c := range map[string]struct {
		file, flags Options
		want        bool
	}{
		"default":                   {want: true},
		"empty select":              {file: Options{Select: []*rules.Rule{}}},
		"ignore beats select":       {file: Options{Select: only, Ignore: only}},
		"flag selects what ignored": {file: Options{Ignore: only}, flags: Options{Select: only}, want: true},
		"flag extends what ignored": {file: Options{Ignore: only}, flags: Options{ExtendSelect: only}, want: true},
		"flag ignores what chosen":  {file: Options{Select: only}, flags: Options{Ignore: only}},
		"flag replaces extension":   {file: Options{ExtendSelect: only}, flags: Options{Select: rules.All()[:1]}},
	} {
		if got := slices.Contains(Rules(c.file, c.flags), lib); got != c.want {
			t.Errorf("%s: on is %v", name, got)
		}
	}
}

func TestExcludedFolderStaysExcludedUnderItsOwnFile(t *testing.T) {
	root := t.TempDir()
	for dir, text := range map[string]string{".": `exclude = ["vendor", "old.nix"]`, "vendor": "", "own": ""} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, dir, FileName), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		workDir, path string
		want          bool
	}{
		{".", "vendor/x.nix", true},
		{"vendor", "vendor/x.nix", false},
		{".", "a/old.nix", true},
		{".", "own/old.nix", false},
	} {
		finder, _ := NewFinder("", filepath.Join(root, c.workDir), walk.New(), filepath.Base)
		if got := finder.Excluded(filepath.Join(root, c.path), false); got != c.want {
			t.Errorf("in %s, %s is excluded: %v", c.workDir, c.path, got)
		}
	}
}
