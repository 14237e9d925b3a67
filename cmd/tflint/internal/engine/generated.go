package engine

import (
	"regexp"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rewrite"
)

// generatedHeader matches what generators write, and not a remark on something else that is generated.
var generatedHeader = sync.OnceValue(func() *regexp.Regexp {
	const (
		opening   = `^[\s#/*!=-]*((warning|note)[\s:!]*)?`
		generated = `((auto(matically)?|machine)[- ]?)?generated\b`
	)
	return regexp.MustCompile(`(?im)@generated\b|` +
		`\b(do not|don't) (manually )?(edit|modify)( this (file|expression)| it\b| manually| by hand| directly| ?[^ \w]| *$)|` +
		`(\bthis (\S+ )?|` + opening + `)(file|expression|code) ((is|was|has been) )?` + generated + `|` +
		opening + `((this is )?an? )?` + generated + `( (by|with|using|via|from|automatically|file|code|on)\b| ?[^ \w]| *$)`)
})

// takenOver matches a header that says that people have since made the file theirs.
var takenOver = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(then|and|but) (manually (modified|edited)|(modified|edited) (by hand|manually))`)
})

// wrappedLine matches a line break within a sentence.
var wrappedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z,)])\r?\n[ \t#*]*([a-z])`) })

// isGenerated reports whether the comments at the top of a file say that a program wrote it.
// They may follow its argument lists.
func isGenerated(file *rewrite.File) bool {
	var header strings.Builder
	var from int32
	for e := file.Root; ; {
		for _, comment := range file.CommentsIn(nixparse.Span{Start: from, End: e.Span().Start}) {
			header.WriteString(file.Source[comment.Start:comment.End] + "\n")
		}
		lambda, ok := e.(*nixparse.Lambda)
		if !ok {
			break
		}
		from, e = lambda.Colon, lambda.Body
	}
	text := header.String()
	// Most headers have none of the words, and regular expressions are slow.
	lower := strings.ToLower(text)
	suspect := strings.Contains(lower, "generated") || strings.Contains(lower, "edit") || strings.Contains(lower, "modify")
	if !suspect {
		return false
	}
	text = wrappedLine().ReplaceAllString(text, "$1 $2")
	return generatedHeader().MatchString(text) && !takenOver().MatchString(text)
}
