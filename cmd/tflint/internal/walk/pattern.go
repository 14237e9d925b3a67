package walk

import (
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one line of an ignore file, as gitignore(5) defines it.
type pattern struct {
	glob string
	// prefix and suffix are the glob's literal ends, which turn most names away cheaply.
	prefix, suffix string
	// nameStart is the literal start of the glob's last name.
	nameStart   string
	negated     bool
	foldersOnly bool
	// anchored patterns match the path from the ignore file's folder, the others a base name.
	anchored bool
}

func parsePatterns(text string) []pattern {
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.glob = toDoublestar(strings.TrimPrefix(line, "/"))
		if p.glob == "" || !doublestar.ValidatePattern(p.glob) {
			continue // git too lets a malformed pattern match nothing
		}
		p.prefix = literalStart(p.glob)
		// In brackets a slash does not part two names.
		if !strings.Contains(p.glob, "[") {
			p.nameStart = literalStart(p.glob[strings.LastIndexByte(p.glob, '/')+1:])
		}
		p.suffix = p.glob[strings.LastIndexAny(p.glob, `*?]\/`)+1:]
		patterns = append(patterns, p)
	}
	return patterns
}

func literalStart(glob string) string { return glob[:strings.IndexAny(glob+"*", `*?[\`)] }

// trimSpaces drops the spaces at the end of a line, but for one that is escaped.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// dialect respells what doublestar reads otherwise than git: it has alternatives in braces,
// and lacks named classes. Escaped characters map to themselves so that they are passed over.
var dialect = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `\[`, `\[`, `\/`, "/",
	"{", `\{`, "}", `\}`, "[]", `[\]`, "[!]", `[!\]`, "[^]", `[^\]`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
	"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:blank:]", " \t", "[:space:]", " \t\n\r",
)

func toDoublestar(glob string) string {
	glob = dialect.Replace(glob)
	for strings.Contains(glob, "***") {
		glob = strings.ReplaceAll(glob, "***", "**")
	}
	if strings.HasSuffix(glob, "/**") {
		return glob + "/*" // what is in the folder, and not the folder itself
	}
	return glob
}

// subject picks what the pattern is held against.
func (p *pattern) subject(relative, name string) string {
	if p.anchored {
		return relative
	}
	return name
}

// mayMatch compares the first byte of the last name alone. It is small enough to be inlined, and spares most calls of matches.
func (p *pattern) mayMatch(name string) bool { return p.nameStart == "" || name[0] == p.nameStart[0] }

func (p *pattern) matches(subject string, isDir bool) bool {
	return (isDir || !p.foldersOnly) &&
		strings.HasPrefix(subject, p.prefix) && strings.HasSuffix(subject, p.suffix) &&
		doublestar.MatchUnvalidated(bytewise(p.glob), bytewise(subject))
}

// bytewise makes each byte a character, since to git a ? is one byte.
func bytewise(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
	}
	return string(runes)
}
