package usage

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
)

// This file says which variable some code is the value of, in whichever way that is written.

// pairValues are the attributes that hold the value in a pair.
var pairValues = []string{"value", "prefix", "eval"}

// SettingName returns what an attribute sets. That is its own name, as in `X = …` and `env.X = …`, or for
// the value of a pair such as devshell's `{ name = "X"; value = …; }`, the name beside it.
func SettingName(file *origin.File, attr *nixparse.Attr) string {
	set, inSet := attr.Parent().Parent().(*nixparse.Set)
	if inSet && slices.Contains(pairValues, attr.Name) {
		if name := ValueOf(file, file.Member(set, "name")); name != nil && file.Of(name).IsText {
			return file.Of(name).Text
		}
	}
	return attr.Name
}

// SettingAt says what the text in front of n makes of it, or of what starts at an offset within it.
// That text is the rest of its string, a string that it is added to, the name given to cmakeFeature, or the words before it in a list.
func SettingAt(n nixparse.Node, offset int32) shell.Setting {
	lead := ""
	switch parent := n.Parent().(type) {
	case *nixparse.String:
		lead = lineUpTo(parent, index(parent.Parts, n)+1, offset)
	case *nixparse.Operation:
		if at := index(parent.Operands, n); at > 0 && parent.Op == nixparse.Add {
			lead = lastLine(parent.Operands[at-1])
		}
	case *nixparse.Apply:
		if origin.FunctionName(parent) == "cmakeFeature" && parent.Args[0] != n {
			lead = "-D" + lastLine(parent.Args[0]) + "="
		}
	case *nixparse.List:
		// The most that an option takes is `--prefix X : value`.
		at := index(parent.Items, n)
		for _, item := range parent.Items[max(0, at-3):at] {
			lead += " " + lastLine(item) + " "
		}
	}
	return shell.SettingAfter(lead)
}

// computed stands for an interpolation in shell text.
const computed = "@"

func lastLine(e nixparse.Expr) string {
	if quoted, ok := nixparse.Unparen(e).(*nixparse.String); ok {
		return lineUpTo(quoted, len(quoted.Parts), quoted.Span().End)
	}
	return computed
}

var (
	continuations = strings.NewReplacer("\\\r\n", " ", "\\\n", " ")
	escapes       = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\$`, "$", `\\`, `\`)
)

// lineUpTo returns the last line of the first parts of a string, up to an offset, as the shell gets it.
func lineUpTo(quoted *nixparse.String, parts int, offset int32) string {
	line := ""
	for _, part := range slices.Backward(quoted.Parts[:parts]) {
		if part.Span().Start >= offset {
			continue
		}
		text := computed
		if literal, ok := part.(*nixparse.Text); ok {
			end := min(len(literal.Raw), int(offset-part.Span().Start))
			if text = literal.Raw[max(0, end-maxLead):end]; !quoted.Indented {
				text = escapes.Replace(text)
			}
			text = continuations.Replace(strings.ReplaceAll(text, "''$", "$"))
		}
		start := strings.LastIndexByte(text, '\n')
		if line = text[start+1:] + line; start >= 0 || len(line) > maxLead {
			break
		}
	}
	return line
}
