package shell

import (
	"regexp"
	"slices"
	"strings"
)

// Setting is what a command does with a word.
type Setting struct {
	// Variable is the environment variable whose value the word is a part of, or "".
	Variable string
	// IsWrapped is set if a wrapper sets it for an installed program, and not the script for itself.
	IsWrapped bool
	// Appends is set if the variable's old value comes first.
	Appends bool
	// Option is the option that takes the word, such as -L or --set-rpath, or "".
	Option string
	// IsComment is set for a word in a comment.
	IsComment bool
	// Value is the text of the word so far, without the variable's name.
	Value string
}

var (
	substitution = regexp.MustCompile(`\$\([^()]*\)`)
	assignment   = regexp.MustCompile(`^(?:.*[\s"'=])?([A-Za-z_]\w*)\+?=`)
	// An option ends where its argument starts: -L, "-rpath ", -Wl,-rpath,first: or --with-cuda=.
	lastOption = regexp.MustCompile(`(?:^|[\s"'=,])(-L|-{1,2}[A-Za-z][\w-]*)(?::[A-Z]+=|[=,]|\s+)?["']?(?:[^\s,="'-][^\s,=]*)?$`)
)

// SettingAfter says what becomes of the text that follows the start of a command.
func SettingAfter(lead string) Setting {
	words, isComment := openCommand(lead)
	if isComment {
		return Setting{IsComment: true}
	}
	last := len(words) - 1
	s := Setting{Value: substitution.ReplaceAllString(words[last], "@")}
	before := func(n int) string {
		if n > last {
			return ""
		}
		return strings.Trim(words[last-n], `"'`)
	}
	switch match := assignment.FindStringSubmatch(s.Value); {
	case before(3) == "--prefix" || before(3) == "--suffix":
		s.Variable, s.IsWrapped, s.Appends = before(2), true, before(3) == "--suffix"
	case slices.Contains([]string{"--set", "--set-default", "--setenv"}, before(2)):
		s.Variable, s.IsWrapped = before(1), true
	case before(2) == "addToSearchPath":
		s.Variable, s.Appends = before(1), true
	case match != nil:
		s.Variable, s.Value, s.IsWrapped = match[1], s.Value[len(match[0]):], before(1) == "--run"
		s.Appends = strings.HasSuffix(match[0], "+=") || strings.Contains(s.Value, "$"+s.Variable) || strings.Contains(s.Value, "{"+s.Variable)
	}
	if match := lastOption.FindStringSubmatch(s.Value); match != nil {
		s.Option = match[1]
	} else if s.Variable == "" && strings.HasPrefix(before(1), "-") {
		s.Option = before(1)[strings.LastIndex(before(1), ",-")+1:]
	}
	return s
}

// openCommand returns the words of the command that is still open at the end of a line. The last is the
// word under way, which may be empty.
func openCommand(line string) (words []string, isComment bool) {
	type command struct {
		words []string
		quote byte
		start int
	}
	// Each $( opens another.
	open := []command{{}}
	for i := 0; i < len(line); i++ {
		c := &open[len(open)-1]
		switch b := line[i]; {
		case b == '\\':
			i++
		case b == c.quote:
			c.quote = 0
		case c.quote != '\'' && strings.HasPrefix(line[i:], "$("):
			i++
			open = append(open, command{start: i + 1})
		case c.quote != 0:
		case b == '"' || b == '\'':
			c.quote = b
		case b == ')' && len(open) > 1:
			open = open[:len(open)-1]
		case b == '#' && i == c.start:
			return nil, true
		case strings.IndexByte(";&|", b) >= 0:
			*c = command{start: i + 1}
		case b == ' ' || b == '\t':
			if c.start < i {
				c.words = append(c.words, line[c.start:i])
			}
			c.start = i + 1
		}
	}
	c := open[len(open)-1]
	return append(c.words, line[c.start:]), false
}
