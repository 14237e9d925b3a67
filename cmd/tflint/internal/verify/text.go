package verify

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"tflint/cmd/tflint/internal/report"
	"tflint/cmd/tflint/internal/verify/drvdiff"
)

// Limits that keep the text readable. The JSON has everything.
const (
	// maxListed is the number of results up to which identical ones are named, and errors are whole.
	maxListed     = 40
	maxErrorLines = 8
	maxChanges    = 6 // in one variable
	maxChangeLen  = 400
	maxNames      = 5
)

// The worst come last, next to the summary.
var textOrder = []Outcome{Identical, Failing, Repaired, Changed, Broken}

var outcomeTone = map[Outcome]report.Tone{
	Identical: report.Good, Failing: report.Unrelated, Repaired: report.Good, Changed: report.Notable, Broken: report.Bad,
}

// textWriter prints the text of a report.
type textWriter struct {
	*report.Printer
	brief bool
	// shown and shownPaths hold the causes and dead paths printed so far, for each is printed once.
	shown      map[*drvdiff.Cause]bool
	shownPaths map[pathKey]bool
}

// WriteText prints the results and a summary that ends with the verdict.
func (r Report) WriteText(w io.Writer, colored bool) error {
	t := textWriter{
		Printer: report.New(w, report.Screen{Color: colored}), brief: len(r.Results) > maxListed,
		shown: map[*drvdiff.Cause]bool{}, shownPaths: map[pathKey]bool{},
	}
	anyListed := false
	for _, outcome := range textOrder {
		for _, result := range r.Results {
			if result.Outcome == outcome && (outcome != Identical || !t.brief || len(result.DeadPaths) > 0) {
				t.result(result)
				anyListed = true
			}
		}
	}
	if anyListed {
		t.Say("")
	}
	t.summary(r)
	return t.Flush()
}

func (t *textWriter) result(r Result) {
	t.Labelled(outcomeTone[r.Outcome], fmt.Sprintf("%-9s", r.Outcome), r.Attr)
	switch {
	case r.SelfHash:
		t.Indented(2, "only because it hashes its own expression, or an input does")
	case r.Outcome == Changed:
		t.causes(r.Causes)
	case r.Error != "":
		t.nixError(r)
	}
	if r.NewCUDAPackage != "" {
		t.Indented(2, "a derivation that took no CUDA package now takes "+r.NewCUDAPackage)
	}
	repeats := 0
	for _, path := range r.DeadPaths {
		if t.shownPaths[path.key()] {
			repeats++
			continue
		}
		t.shownPaths[path.key()] = true
		t.deadPath(path)
	}
	if repeats > 0 {
		t.Indented(2, report.Count(repeats, "dead path")+", shown above")
	}
}

var statusText = map[Status]string{Mended: "dead path, which the fixes mend", Left: "dead path", Brought: "dead path, which the fixes bring"}

func (t *textWriter) deadPath(p DeadPath) {
	t.Indented(2, statusText[p.Status]+": "+p.Path.Path)
	t.Indented(4, "in "+p.Variable+" of "+p.Derivation)
	switch holder := p.HeldBy; {
	case holder == nil:
	case holder.Output == "":
		t.Indented(4, holder.Path+" is in "+holder.Component)
	default:
		t.Indented(4, holder.Path+" is in the output "+holder.Output+" of "+holder.Component)
	}
}

func (t *textWriter) nixError(r Result) {
	label, limit := "error: ", maxErrorLines
	if r.Outcome == Repaired {
		label = "was: "
	}
	if r.NewError {
		label = "new error: "
	} else if t.brief && r.Outcome != Broken {
		limit = 1
	}
	lines := strings.Split(label+r.Error, "\n")
	t.Indented(2, clip(lines[0]))
	for _, line := range lines[1:min(len(lines), limit)] {
		t.Indented(4, clip(line))
	}
}

func (t *textWriter) causes(causes []*drvdiff.Cause) {
	var earlier []string
	// A derivation and the one that fetches for it often have the same variables.
	printed := map[string]bool{}
	for _, cause := range causes {
		if t.shown[cause] {
			earlier = append(earlier, cause.Name)
			continue
		}
		t.shown[cause] = true
		if cause.SameOutputHash {
			t.Indented(2, cause.Name+" (fixed output; its hash is unchanged)")
		} else {
			t.Indented(2, cause.Name)
		}
		var repeated []string
		for _, part := range describe(cause) {
			key := part.name + "\x00" + strings.Join(part.changes, "\x00")
			if printed[key] {
				repeated = append(repeated, part.name)
				continue
			}
			printed[key] = true
			t.part(part)
		}
		if len(repeated) > 0 {
			t.Indented(4, strings.Join(repeated, ", ")+": as above")
		}
	}
	if len(earlier) > 0 {
		t.Indented(2, "through "+someOf(earlier)+", shown above")
	}
}

// part is a variable, or the inputs, of a derivation.
type part struct {
	name    string
	changes []string
}

func describe(cause *drvdiff.Cause) []part {
	var parts []part
	for _, v := range cause.Variables {
		p := part{name: v.Name}
		switch {
		case v.Before == nil:
			p.changes = []string{"(unset) -> " + strconv.Quote(*v.After)}
		case v.After == nil:
			p.changes = []string{strconv.Quote(*v.Before) + " -> (unset)"}
		default:
			p.changes = wordChanges(*v.Before, *v.After)
		}
		parts = append(parts, p)
	}
	inputs := part{name: "inputs"}
	if len(cause.InputsRemoved) > 0 {
		inputs.changes = append(inputs.changes, "- "+strings.Join(cause.InputsRemoved, " "))
	}
	if len(cause.InputsAdded) > 0 {
		inputs.changes = append(inputs.changes, "+ "+strings.Join(cause.InputsAdded, " "))
	}
	if len(inputs.changes) > 0 {
		parts = append(parts, inputs)
	}
	return parts
}

func (t *textWriter) part(p part) {
	if len(p.changes) == 1 {
		t.Indented(4, p.name+": "+clip(p.changes[0]))
		return
	}
	t.Indented(4, p.name+":")
	for _, change := range p.changes[:min(len(p.changes), maxChanges)] {
		t.Indented(6, clip(change))
	}
	if more := len(p.changes) - maxChanges; more > 0 {
		t.Indented(6, fmt.Sprintf("and %d more; --format json has the whole values", more))
	}
}

// clip keeps both ends of a long text.
func clip(text string) string {
	if len(text) <= maxChangeLen {
		return text
	}
	return strings.ToValidUTF8(text[:maxChangeLen/2]+" … "+text[len(text)-maxChangeLen/2:], "")
}

func someOf(names []string) string {
	if len(names) > maxNames {
		names = append(slices.Clone(names[:maxNames]), fmt.Sprintf("and %d more", len(names)-maxNames))
	}
	return strings.Join(names, ", ")
}
