package scan

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
)

// A reach says when a build with CUDA gets to some code.
type reach uint8

const (
	always reach = iota
	sometimes
	never
)

// branches lists the lines at which the reach changes.
type branches []branch

type branch struct {
	line  int
	reach reach
}

func (b branches) at(line int) reach {
	i, _ := slices.BinarySearchFunc(b, line+1, func(b branch, line int) int { return cmp.Compare(b.line, line) })
	if i == 0 {
		return always
	}
	return b[i-1].reach
}

func (b *branches) set(line int, r reach) {
	if b.at(line) != r {
		*b = append(*b, branch{line, r})
	}
}

var (
	// Such as USE_CUDA, defined(__CUDACC__), ($(CUDA),1) or test "$with_cuda" = yes.
	asksForCUDA = regexp.MustCompile(`(?i)^\W*((defined|test|get_option)\W*)?(\w*(cuda(cc|toolkit)?|gpu)(_found|_enabled?|_support)?|(with|enable|use)[-_]cuda)_*(\W+(1|on|x?yes|true))?\W*(then)?$`)
	negates     = regexp.MustCompile(`!|^\s*(?i:not)\b`)
	isFalse     = regexp.MustCompile(`(?i)^((0|false|off)|\(\s*(0|false|off)\s*\)):?$`)
)

// reachUnder judges a condition. One that asks only whether CUDA is on makes nothing optional.
func reachUnder(condition []byte) reach {
	switch condition = bytes.TrimSpace(condition); {
	case isFalse.Match(condition):
		return never
	case asksForCUDA.Match(condition) && !negates.Match(condition):
		return always
	default:
		return sometimes
	}
}

// keywords are those of a language whose conditions open and close on lines of their own.
type keywords struct {
	// prefix comes before each keyword.
	prefix string
	// unless opens a branch too, with the condition negated.
	opens, unless, elseIf, closes []string
	// hasRecipes is set for Make, where a line after a tab has the shell's keywords.
	hasRecipes bool
}

var (
	preprocessorBranches = keywords{
		prefix: "#", opens: []string{"if", "ifdef"}, unless: []string{"ifndef"}, elseIf: []string{"elif", "elifdef", "elifndef"}, closes: []string{"endif"},
	}.branches
	makeBranches = keywords{
		opens: []string{"if", "ifeq", "ifdef"}, unless: []string{"ifneq", "ifndef"}, closes: []string{"endif"}, hasRecipes: true,
	}.branches
	cmakeBranches = keywords{opens: []string{"if"}, elseIf: []string{"elseif"}, closes: []string{"endif"}}.branches
	mesonBranches = keywords{opens: []string{"if"}, elseIf: []string{"elif"}, closes: []string{"endif"}}.branches
	shellBranches = keywords{opens: []string{"if"}, elseIf: []string{"elif"}, closes: []string{"fi"}}.branches
)

var closesOnItsLine = regexp.MustCompile(`;\s*fi\b|(?i:endif)\s*\(`)

func (k keywords) branches(code []byte) (b branches) {
	// An open condition has the reach of the code around it, and that of its present branch.
	type open struct{ outer, inner reach }
	var stack []open
	number, offset := 0, 0
	for line := range bytes.Lines(code) {
		number, offset = number+1, offset+len(line)
		word, condition := k.cut(line)
		switch top := len(stack) - 1; {
		case slices.Contains(k.opens, word) && closesOnItsLine.Match(condition), k.hasRecipes && line[0] == '\t' && (word == "if" || word == "else"):
			continue
		case slices.Contains(k.opens, word):
			stack = append(stack, open{b.at(number), reachUnder(condition)})
		case slices.Contains(k.unless, word) && isIncludeGuard(condition, code[offset:]):
			stack = append(stack, open{b.at(number), always})
		case slices.Contains(k.unless, word):
			stack = append(stack, open{b.at(number), sometimes})
		case top < 0:
			continue
		case word == "else" && stack[top].inner == never:
			stack[top].inner = always
		case word == "else", slices.Contains(k.elseIf, word):
			stack[top].inner = sometimes
		case slices.Contains(k.closes, word):
			b.set(number+1, stack[top].outer)
			stack = stack[:top]
			continue
		default:
			continue
		}
		top := stack[len(stack)-1]
		b.set(number+1, max(top.outer, top.inner))
	}
	return b
}

// cut returns a line's first word in lower case if it can be a keyword, and the rest.
func (k keywords) cut(line []byte) (word string, rest []byte) {
	line, ok := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte(k.prefix))
	if line = bytes.TrimLeft(line, " \t"); !ok || len(line) == 0 || !bytes.ContainsAny(line[:1], "iefIEF") {
		return "", nil
	}
	_, end := wordAround(line, 0, 0, isIdentifier)
	return string(bytes.ToLower(line[:end])), line[end:]
}

func isIncludeGuard(condition, after []byte) bool {
	next, _, _ := bytes.Cut(bytes.TrimLeft(after, " \t\r\n"), []byte("\n"))
	fields := bytes.Fields(bytes.TrimPrefix(next, []byte("#")))
	return len(fields) > 1 && string(fields[0]) == "define" && bytes.Equal(fields[1], bytes.TrimSpace(condition))
}

// indentedBranches reads Python.
func indentedBranches(code []byte) (b branches) {
	type block struct {
		indent int
		reach  reach
	}
	stack := []block{{-1, always}}
	number := 0
	for line := range bytes.Lines(code) {
		number++
		statement := bytes.TrimLeft(line, " \t\r\n")
		if len(statement) == 0 || statement[0] == ')' { // the end of a long condition
			continue
		}
		indent := len(line) - len(statement)
		for stack[len(stack)-1].indent >= indent {
			stack = stack[:len(stack)-1]
		}
		outer := stack[len(stack)-1].reach
		b.set(number, outer)
		switch word, condition := (keywords{}).cut(statement); {
		case bytes.Contains(condition, []byte("__name__")):
		case word == "if":
			stack = append(stack, block{indent, max(outer, reachUnder(condition))})
		case word == "elif", word == "else", word == "except":
			stack = append(stack, block{indent, max(outer, sometimes)})
		}
	}
	return b
}
