package emit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tflint/nixparse"
)

// This file tells which comments go with the old toolkit join.

// workaroundComments returns the comments within and beside each workaround, and of those above it
// the part that speaks of it.
func (j *joinRewrite) workaroundComments() []nixparse.Span {
	var comments []nixparse.Span
	for _, item := range j.Workarounds {
		code := j.workaroundCode(item)
		comments = append(comments, j.File.CommentsIn(code.Span())...)
		lead := j.File.CommentsOn(item)
		if sum, ok := code.Parent().(*nixparse.Operation); ok && sum.Operands[0] != code {
			previous := sum.Operands[slices.Index(sum.Operands, code)-1]
			between := j.File.CommentsIn(nixparse.Span{Start: previous.Span().End, End: code.Span().Start})
			own := j.File.CommentsOn(previous)
			lead = slices.DeleteFunc(slices.Clone(between), func(comment nixparse.Span) bool { return slices.Contains(own, comment) })
		}
		if first := slices.IndexFunc(lead, func(comment nixparse.Span) bool {
			return comment.Start > item.Span().Start || aboutWorkaround().MatchString(j.File.Comment(comment))
		}); first >= 0 {
			comments = append(comments, lead[first:]...)
		}
	}
	return comments
}

var (
	aboutWorkaround = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\btargets\b|\bworks? ?around`) })
	// migrationReminder captures what follows the words that ask for this migration.
	migrationReminder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)\b(?:fixme|todo)\b.*\b(?:migrat|switch|mov|port|us|replac|convert)(?:e|ing|ion)?\b.*\bredist\w*(?: +(?:cuda)?packages)?(.*)`)
	})
)

// reminders returns the comments above the join's binding that ask for this very migration.
func (j *joinRewrite) reminders() []nixparse.Span {
	var found []nixparse.Span
	goesOn := false
	for _, comment := range j.File.CommentsAbove(j.Binding.Decl.Parent()) {
		text := strings.Trim(j.File.Comment(comment), "#/* \t")
		if match := migrationReminder().FindStringSubmatch(text); match != nil {
			found, goesOn = append(found, comment), match[1] != ""
		} else if goesOn = goesOn && strings.IndexFunc(text, unicode.IsLower) == 0; goesOn {
			found = append(found, comment)
		}
		goesOn = goesOn && !strings.HasSuffix(text, ".")
	}
	return found
}
