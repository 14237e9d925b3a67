package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"tflint/rules"
)

const perFileKey = "per-file-ignores"

var keys = []string{"nixpkgs", "cuda", "select", "extend-select", "ignore", "exclude", perFileKey}

// decoder fills a File from the TOML syntax tree. Unmarshalling would lose the places of values
// and turn the release 25.10 into the number 25.1.
type decoder struct {
	file   *File
	parser unstable.Parser
	seen   map[string]bool
}

// word is a key or a plain value, with its offset in the file.
type word struct {
	text   string
	offset int
}

func (f *File) decode(text []byte) error {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) || bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s:1:1: the file is UTF-16 or binary; save it as UTF-8", f.Name)
	}
	// Latin-1 in a comment does no harm, and in a name it still draws an error.
	text = bytes.ToValidUTF8(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\ufffd"))
	d := decoder{file: f, seen: map[string]bool{}}
	d.parser.Reset(text)
	var table []word
	for d.parser.NextExpression() {
		var err error
		if node := d.parser.Expression(); node.Kind == unstable.KeyValue {
			err = d.set(append(slices.Clip(table), keyOf(node)...), node.Value())
		} else {
			table = keyOf(node)
			err = d.checkTable(table)
		}
		if err != nil {
			return err
		}
	}
	if syntaxErr, ok := errors.AsType[*unstable.ParserError](d.parser.Error()); ok {
		offset := len(text)
		if len(syntaxErr.Highlight) > 0 {
			offset = int(d.parser.Range(syntaxErr.Highlight).Offset)
		}
		return d.errorf(word{offset: offset}, "not valid TOML: %s", syntaxErr.Message)
	}
	return d.parser.Error()
}

func keyOf(node *unstable.Node) []word {
	var key []word
	for parts := node.Key(); parts.Next(); {
		key = append(key, wordOf(parts.Node()))
	}
	return key
}

func wordOf(node *unstable.Node) word { return word{string(node.Data), int(node.Raw.Offset)} }

func (d *decoder) checkTable(key []word) error {
	if err := d.checkKnown(key[0]); err != nil {
		return err
	}
	if len(key) > 1 || key[0].text != perFileKey {
		return d.errorf(key[0], "the only table is [%s]; all else is written as key = value", perFileKey)
	}
	return nil
}

func (d *decoder) checkKnown(key word) error {
	if slices.Contains(keys, key.text) {
		return nil
	}
	return d.errorf(key, "unknown key %q; did you mean %q?", key.text, Nearest(key.text, keys))
}

func (d *decoder) set(key []word, value *unstable.Node) (err error) {
	name := key[0]
	if err := d.checkKnown(name); err != nil {
		return err
	}
	if name.text == perFileKey {
		return d.setPerFile(name, key[1:], value)
	}
	if len(key) > 1 {
		return d.errorf(name, "%s is not a table", name.text)
	}
	if d.seen[name.text] {
		return d.errorf(name, "%s is set twice", name.text)
	}
	d.seen[name.text] = true
	switch name.text {
	case "nixpkgs", "cuda":
		err = d.setVersion(name, value)
	case "select":
		d.file.Select, err = d.rules(name, value)
	case "extend-select":
		d.file.ExtendSelect, err = d.rules(name, value)
	case "ignore":
		d.file.Ignore, err = d.rules(name, value)
	case "exclude":
		err = d.setExclude(name, value)
	}
	return err
}

func (d *decoder) setVersion(key word, value *unstable.Node) (err error) {
	if value.Kind != unstable.String && value.Kind != unstable.Float && value.Kind != unstable.Integer {
		return d.errorf(key, "%s takes one version, as a string", key.text)
	}
	version := wordOf(value)
	if key.text == "nixpkgs" {
		d.file.Nixpkgs, err = ParseRelease(version.text)
	} else {
		d.file.CUDA, err = ParseCUDA(version.text, d.place(version))
	}
	if err != nil {
		return d.errorf(version, "%w", err)
	}
	return nil
}

func (d *decoder) setExclude(key word, value *unstable.Node) error {
	patterns, err := d.list(key, value)
	for _, pattern := range patterns {
		g, err := parseGlob(pattern.text)
		if err != nil {
			return d.errorf(pattern, "%w", err)
		}
		d.file.exclude = append(d.file.exclude, g)
	}
	return err
}

func (d *decoder) setPerFile(table word, key []word, value *unstable.Node) error {
	if len(key) == 0 {
		if value.Kind != unstable.InlineTable {
			return d.errorf(table, `%s is a table of "glob" = ["rule"]`, perFileKey)
		}
		for entries := value.Children(); entries.Next(); {
			if err := d.setPerFile(table, keyOf(entries.Node()), entries.Node().Value()); err != nil {
				return err
			}
		}
		return nil
	}
	// TOML splits shell.nix, written without quotes, at the dot.
	pattern := key[0]
	for _, part := range key[1:] {
		pattern.text += "." + part.text
	}
	if d.parser.Data()[pattern.offset] != '"' && slices.Contains(keys, pattern.text) {
		return d.errorf(pattern, "%s stands below [%s], so it is read as a glob; move it above that line", pattern.text, perFileKey)
	}
	g, err := parseGlob(pattern.text)
	if err != nil {
		return d.errorf(pattern, "%w", err)
	}
	ignored, err := d.rules(pattern, value)
	d.file.perFileIgnores = append(d.file.perFileIgnores, perFileIgnore{g, ignored})
	return err
}

// rules returns an empty list as such, not as nil, since select = [] is a choice.
func (d *decoder) rules(key word, value *unstable.Node) ([]*rules.Rule, error) {
	names, err := d.list(key, value)
	named := []*rules.Rule{}
	for _, name := range names {
		parsed, err := ParseRules(name.text)
		if err != nil {
			return nil, d.errorf(name, "%w", err)
		}
		named = append(named, parsed...)
	}
	return named, err
}

// list reads a list of strings. One string stands for the list of it.
func (d *decoder) list(key word, value *unstable.Node) ([]word, error) {
	if value.Kind == unstable.String {
		return []word{wordOf(value)}, nil
	}
	var items []word
	valid := value.Kind == unstable.Array
	for children := value.Children(); valid && children.Next(); {
		valid = children.Node().Kind == unstable.String
		items = append(items, wordOf(children.Node()))
	}
	if !valid {
		return nil, d.errorf(key, "%s takes a list of strings", key.text)
	}
	return items, nil
}

func (d *decoder) place(at word) string {
	before := string(d.parser.Data()[:at.offset])
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("%s:%d:%d", d.file.Name, strings.Count(before, "\n")+1, column)
}

func (d *decoder) errorf(at word, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.place(at), fmt.Errorf(format, args...))
}
