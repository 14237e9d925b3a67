package callers

import (
	"slices"
	"strings"
	"unicode"

	"tflint/rules/internal/origin"
)

// These tests of a file's text spare most files from being parsed. Each may pass a file that it need not.

const space = " \t\r\n"

// mayOverrideIndirectly reports whether a text selects or inherits override, and no set follows.
// Nine in ten overrides are literal, and their files need not be parsed.
func mayOverrideIndirectly(text string) bool {
	for {
		before, after, found := strings.Cut(text, "override")
		if !found {
			return false
		}
		next := strings.TrimLeft(after, space)
		goesOn := next == after && strings.IndexFunc(next, unicode.IsLetter) == 0
		isTaken := strings.HasSuffix(before, ".") || strings.HasSuffix(before, ") ") || strings.HasPrefix(next, ";")
		if isTaken && !goesOn && !strings.HasPrefix(next, "{") {
			return true
		}
		text = after
	}
}

// loaders are the words of which a file with a load holds one.
var loaders = []string{"import", "callPackage", "callPackages", "callPackageWith", "callPackagesWith", "newScope"}

// mayHaveOwnLoader reports whether a text has a name like callCudaPackage.
func mayHaveOwnLoader(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if origin.IsCallPackage(word) && !slices.Contains(loaders, word) {
			return true
		}
	}
	return false
}

// mayLoadUnknownPath reports whether a text has a loader where code could stand, before anything but
// a plain path or a function.
func mayLoadUnknownPath(text, loader string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], loader)
		if at < 0 {
			return false
		}
		before := text[:from+at]
		from += at + len(loader)
		if mayBeUnknownPath(text[from:]) && mayStartExpression(before, loader == "import") {
			return true
		}
	}
}

// mayBeUnknownPath judges the text after a loader. A loader that is put aside under another name passes too.
func mayBeUnknownPath(after string) bool {
	next := strings.TrimLeft(after, space)
	if next == "" || next == after && !strings.ContainsAny(next[:1], "(;)") {
		return false
	}
	next = strings.TrimLeft(next, space+"(")
	if end := strings.IndexAny(next, space+";"); end > 0 && next[0] == '.' && !strings.Contains(after[:len(after)-len(next)], "(") {
		return strings.Contains(next[:end], "${")
	}
	isFunction := strings.HasPrefix(next, "{") && !strings.HasPrefix(after, " {")
	return !isFunction && strings.IndexAny(next, ",}=?<") != 0
}

// mayStartExpression judges the text before a loader. The word import is common in prose, where another word comes before it.
func mayStartExpression(before string, isCommonWord bool) bool {
	if before != "" && strings.IndexByte(`"-_/`, before[len(before)-1]) >= 0 {
		return false
	}
	const longestLine = 200
	line := before[max(0, len(before)-longestLine):]
	line = strings.TrimSpace(line[strings.LastIndexByte(line, '\n')+1:])
	if strings.HasPrefix(line, "#") {
		return false
	}
	lastWord := line[len(strings.TrimRightFunc(line, unicode.IsLetter)):]
	return !isCommonWord || lastWord == "" || lastWord == "in" || lastWord == "then" || lastWord == "else" || lastWord == "with"
}
