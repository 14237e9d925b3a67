package verify

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"tflint/cmd/tflint/internal/verify/drvdiff"
)

// Outcome is what the changes do to one attribute.
type Outcome string

// The outcomes.
const (
	Identical Outcome = "identical" // the same derivation
	Changed   Outcome = "changed"   // another derivation
	Repaired  Outcome = "repaired"  // failed before only
	Broken    Outcome = "broken"    // fails after only
	Failing   Outcome = "failing"   // fails on both sides
)

// Result is the outcome of one attribute.
type Result struct {
	Attr    string  `json:"attr"`
	Outcome Outcome `json:"outcome"`
	// The .drv paths of the sides that evaluate.
	DrvBefore string `json:"drvBefore,omitempty"`
	DrvAfter  string `json:"drvAfter,omitempty"`
	// Error is Nix's error: from before the changes if they repaired it, else from after them.
	Error string `json:"error,omitempty"`
	// SelfHash marks one that changed only because it, or an input, hashes a changed file.
	SelfHash bool `json:"selfHash,omitempty"`
	// Causes are the derivations that really differ. Results share them.
	Causes []*drvdiff.Cause `json:"causes,omitempty"`
}

// Report is the outcome of Run.
type Report struct {
	// EquivalentOnly says that no fix was meant to change a derivation.
	EquivalentOnly bool `json:"equivalentOnly"`
	ChangedFiles   int  `json:"changedFiles"`
	// Unread are the changed files that no attribute evaluated, so that nothing is known of them.
	Unread  []string `json:"unread"`
	Results []Result `json:"results"`
}

// Passed reports whether the changes are safe to write: nothing is broken, and equivalent
// fixes really changed nothing.
func (r Report) Passed() bool {
	counts := r.count()
	return counts.of[Broken] == 0 && (!r.EquivalentOnly || counts.of[Changed] == counts.selfHash)
}

type counts struct {
	of       map[Outcome]int
	selfHash int
}

func (r Report) count() counts {
	c := counts{of: map[Outcome]int{}}
	for _, result := range r.Results {
		c.of[result.Outcome]++
		if result.SelfHash {
			c.selfHash++
		}
	}
	return c
}

// WriteJSON prints the report as one object.
func (r Report) WriteJSON(w io.Writer) error {
	// Lists are lists even when empty.
	r.Unread, r.Results = append([]string{}, r.Unread...), append([]Result{}, r.Results...)
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Passed bool `json:"passed"`
		Report
	}{r.Passed(), r})
}

// printableJSON escapes the control characters that JSON allows in a string and a terminal obeys.
// An Encoder writes a whole value at once.
type printableJSON struct{ w io.Writer }

func (p printableJSON) Write(data []byte) (int, error) {
	var text strings.Builder
	for _, char := range string(data) {
		if char == '\n' || unicode.IsGraphic(char) {
			text.WriteRune(char)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, char) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(p.w, text.String())
	return len(data), err
}
