package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds the variables of the shell and of Make in the source of a Nix string.

// Mention is a place in some text that reads or sets a variable.
type Mention struct {
	Name string
	// Start and End are offsets into the text. A read takes in the escapes before it, and after an assignment comes the value.
	Start, End int
}

var (
	read = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:''')?([\\$]*(?:'')?\$)(?:\{(\w+)(?::?\?[^}]*)?\}|\((\w+)\)|(\w+))`)
	})
	write = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w${.-]|\\n)(?:(\w+)(?:[:?+]?=|[ \t]+[:?+]?=[ \t]*)|--set(?:-default|env)?[ \t]+["']?(\w+)["']?[ \t]+)(?:\\?["'])?`)
	})
	// openSubstitution matches the start of sed's s command, up to a place within its pattern.
	openSubstitution = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|["';/ ])s(?:\|[^|]*|/[^/]*|,[^,]*|@[^@]*|#[^#]*|;[^;]*|![^!]*|:[^:]*|%[^%]*)$`)
	})
)

// Reads returns where text reads a variable: $X, ${X} or Make's $(X).
func Reads(text string) []Mention {
	var found []Mention
	if strings.Contains(text, "$") {
		for _, match := range read().FindAllStringSubmatchIndex(text, -1) {
			found = append(found, Mention{firstGroup(text, match[4:]), match[2], match[1]})
		}
	}
	return found
}

// Writes returns where text gives a variable a value: X=, Make's X = , or a wrapper's --set X.
func Writes(text string) []Mention {
	var found []Mention
	for _, match := range write().FindAllStringSubmatchIndex(text, -1) {
		if !strings.HasPrefix(text[match[1]:], "=") {
			found = append(found, Mention{firstGroup(text, match[2:]), match[0], match[1]})
		}
	}
	return found
}

func firstGroup(text string, groups []int) string {
	at := slices.IndexFunc(groups, func(offset int) bool { return offset >= 0 })
	return text[groups[at]:groups[at+1]]
}

// IsInert reports whether what follows the start of a command is a comment, or text that the command searches for.
// Such text is about some other file, and must match that as it is.
func IsInert(lead string) bool {
	words, isComment := openCommand(lead)
	if isComment {
		return true
	}
	last := len(words) - 1
	if last == 0 {
		return false
	}
	operands := slices.DeleteFunc(slices.Clone(words[:last]), func(word string) bool { return strings.HasPrefix(word, "-") })
	return strings.HasPrefix(words[last-1], "--replace") || len(operands) > 0 && operands[len(operands)-1] == "grep" ||
		slices.Contains(operands, "sed") && openSubstitution().MatchString(words[last])
}
