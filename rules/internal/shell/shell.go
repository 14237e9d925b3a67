// Package shell reads the shell code in Nix strings, one line at a time.
package shell

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Word is a whole word in a string, outside a shell comment.
type Word struct {
	Span nixparse.Span
	// before and after are the text on either side; before starts with the word's line.
	before, after string
	quoted        bool
}

// Words returns where a word stands in shell text, other than in a longer name, a path or a comment.
func Words(file *origin.File, text *nixparse.Text, word string) []Word {
	const inWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./$@"
	var words []Word
	for from := 0; ; {
		at := strings.Index(text.Raw[from:], word)
		if at < 0 {
			return words
		}
		start := text.Span().Start + int32(from+at)
		from += at + len(word)
		before, after := lineBefore(file, text, start), text.Raw[from:]
		if strings.TrimRight(before, inWord) != before || strings.TrimLeft(after, inWord) != after {
			continue
		}
		if quoted, commented := stateAfter(before); !commented {
			words = append(words, Word{nixparse.Span{Start: start, End: start + int32(len(word))}, before, after, quoted})
		}
	}
}

// lineBefore returns a string's line up to an offset, with the lines that it continues.
func lineBefore(file *origin.File, text *nixparse.Text, offset int32) string {
	const longest = 2000
	quoted, _ := text.Parent().(*nixparse.String)
	start := quoted.Span().Start + int32(len(`"`))
	if quoted.Indented {
		start++
	}
	line := file.Source[max(start, offset-longest):offset]
	if !quoted.Indented {
		line = strings.ReplaceAll(strings.ReplaceAll(line, `\n`, "\n"), `\"`, `"`)
	}
	line = strings.ReplaceAll(strings.ReplaceAll(line, "\\\r\n", " "), "\\\n", " ")
	return line[strings.LastIndexByte(line, '\n')+1:]
}

// stateAfter reports whether the start of a line ends within quotes, or within a comment.
func stateAfter(line string) (quoted, commented bool) {
	var quote rune
	for i, r := range line {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return false, true
		}
	}
	return quote != 0, false
}

// Commands returns where shell text runs a function that takes arguments, or hands it on to be run.
func Commands(file *origin.File, text *nixparse.Text, name string) []nixparse.Span {
	var spans []nixparse.Span
	for _, word := range Words(file, text, name) {
		if word.isCommand() && !IsProse(text) {
			spans = append(spans, word.Span)
		}
	}
	return spans
}

// MayRun reports whether text holds a function's name where it is neither a command nor plainly mere text.
func MayRun(file *origin.File, text *nixparse.Text, name string) bool {
	return slices.ContainsFunc(Words(file, text, name), func(w Word) bool { return !w.isCommand() && !w.isData() && !IsProse(text) })
}

// IsProse reports whether text describes a package or an option, and so is never run.
func IsProse(text *nixparse.Text) bool {
	return strings.HasSuffix(strings.ToLower(origin.BoundName(text)), "description")
}

// isData reports whether the word goes to a program that prints, finds or replaces text.
func (w Word) isData() bool {
	before := w.before
	if !w.quoted {
		before = before[strings.LastIndexAny(before, ";&|")+1:]
	}
	return slices.ContainsFunc(strings.Fields(before), func(word string) bool {
		return slices.Contains([]string{"echo", "printf", "grep", "sed", "substitute", "substituteInPlace"}, word)
	})
}

func (w Word) isCommand() bool {
	before := w.before
	if w.quoted {
		// Only the script of `bash -c '…'` is code.
		flag := max(strings.LastIndex(before, `sh -c '`), strings.LastIndex(before, `sh -c "`))
		if flag < 0 {
			return false
		}
		before = before[flag+len(`sh -c '`):]
	}
	leading := strings.Fields(before[strings.LastIndexAny(before, ";&|()`")+1:])
	leading = slices.DeleteFunc(leading, func(word string) bool {
		return slices.Contains([]string{"if", "then", "elif", "else", "while", "until", "do", "time", "!", "{"}, word)
	})
	switch strings.Join(leading, " ") {
	case "":
		arguments := strings.TrimLeft(w.after, " \t")
		return arguments != w.after && !strings.HasPrefix(arguments, "(")
	case "export -f", "declare -f", "declare -F", "type", "type -t", "command -v", "autoFixElfFiles":
		return true
	}
	return false
}
