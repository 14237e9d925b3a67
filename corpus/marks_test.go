package corpus_test

import (
	"fmt"
	"slices"
)

// mark identifies a finding when the code around it has moved. It leaves out the severity
// and the message, since a doubt may turn an error into a warning that names it.
type mark struct{ path, rule, text string }

func (m mark) String() string { return fmt.Sprintf("%s on %q in %s", m.rule, m.text, m.path) }

// marks returns the mark of each finding on files.
func (r report) marks(files tree) []mark {
	var marks []mark
	for _, f := range r.Findings {
		start, end := f.span(files[f.Path])
		marks = append(marks, mark{f.Path, f.Rule, files[f.Path][start:end]})
	}
	return marks
}

// vanished returns the marks that after has fewer of than before.
func vanished(before, after []mark) []mark {
	var lost []mark
	after = slices.Clone(after)
	for _, m := range before {
		if i := slices.Index(after, m); i >= 0 {
			after = slices.Delete(after, i, i+1)
		} else {
			lost = append(lost, m)
		}
	}
	return lost
}
