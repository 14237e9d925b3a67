package engine

import (
	"regexp"
	"strings"
	"sync"

	"tflint/rewrite"
)

// generatedHeader matches what generators write, and not a remark that one part was generated.
var generatedHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)do not (manually )?(edit|modify)|@generated|` +
		`\b(file|expression|code)s? (is|was|has been|are)? ?(auto(matically)?[- ]?)?generated|` +
		`^[\s#/*!]*(warning|note)?[\s:!]*(this is )?(an? )?(auto(matically)?[- ]?)?generated\b`)
})

// isGenerated reports whether the comments at the top of a file say that a program wrote it.
func isGenerated(file *rewrite.File) bool {
	var end int32
	for _, comment := range file.Comments {
		if strings.TrimSpace(file.Source[end:comment.Start]) != "" {
			break
		}
		end = comment.End
	}
	return end > 0 && generatedHeader().MatchString(file.Source[:end])
}
