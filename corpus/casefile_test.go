package corpus_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// testCase is one file below cases/. README.md describes the format.
type testCase struct {
	path    string
	comment []byte
	// directives holds the values of each key, in order.
	directives map[string][]string
	// inputOrder keeps the author's order of the input files for -update.
	inputOrder []string
	input      tree
	// recorded holds the sections that -update writes.
	recorded tree
}

var (
	directiveLine = regexp.MustCompile(`(?m)^([a-z-]+): (.*)$`)
	directiveKeys = strings.Fields(`flags fix-flags finds leaves warns skips says writes drops untouched
		subject models holds has gains lacks`)
)

func readCase(t *testing.T, path string) testCase {
	t.Helper()
	return readArchive(t, path, directiveKeys)
}

// readArchive reads a txtar file whose comment has directives with the given keys.
func readArchive(t *testing.T, path string, keys []string) testCase {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	c := testCase{path: path, comment: archive.Comment, directives: map[string][]string{}, input: tree{}, recorded: tree{}}
	for _, match := range directiveLine.FindAllStringSubmatch(string(archive.Comment), -1) {
		key, value := match[1], match[2]
		if !slices.Contains(keys, key) {
			t.Fatalf("%s: unknown directive %q", path, key)
		}
		c.directives[key] = append(c.directives[key], value)
	}
	for _, file := range archive.Files {
		if file.Name == "findings" || file.Name == "reasons" || strings.HasPrefix(file.Name, "want/") {
			c.recorded[file.Name] = string(file.Data)
		} else {
			c.input[file.Name] = string(file.Data)
			c.inputOrder = append(c.inputOrder, file.Name)
		}
	}
	return c
}

// words returns the words of all the directives with one of the keys.
func (c testCase) words(keys ...string) []string {
	var words []string
	for _, key := range keys {
		words = append(words, strings.Fields(strings.Join(c.directives[key], " "))...)
	}
	return words
}

// rules returns the rules that finds or leaves requires, and those that it only allows, with a question mark.
func (c testCase) rules(key string) (required, allowed []string) {
	for _, word := range c.words(key) {
		if rule, optional := strings.CutSuffix(word, "?"); optional {
			allowed = append(allowed, rule)
		} else {
			required = append(required, rule)
		}
	}
	slices.Sort(required)
	return required, allowed
}

func (c testCase) fixFlags() []string { return c.words("fix-flags", "flags") }

// subject is the Nix expression that stands for the case.
func (c testCase) subject() string {
	if given := c.directives["subject"]; given != nil {
		return "(" + strings.Join(given, " ") + ")"
	}
	return "(call ./default.nix)"
}

// models returns the releases on which to evaluate the case.
func (c testCase) models(target string) []string {
	switch given := c.words("models"); {
	case len(given) == 0:
		return []string{target}
	case given[0] == "none":
		return nil
	default:
		return given
	}
}

// compareOrRecord holds the sections to those in the case's file, or under -update puts them there.
func (c testCase) compareOrRecord(t *testing.T, sections tree) {
	t.Helper()
	maps.DeleteFunc(sections, func(_, text string) bool { return text == "" })
	if !*update {
		wantSameTree(t, "the recorded sections differ; if the change is right, run with -update", sections, c.recorded)
		return
	}
	if t.Failed() {
		return
	}
	archive := txtar.Archive{Comment: c.comment}
	for _, name := range c.inputOrder {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(c.input[name])})
	}
	for _, name := range sections.paths() {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(sections[name])})
	}
	must(t, os.WriteFile(c.path, txtar.Format(&archive), 0o600))
}
