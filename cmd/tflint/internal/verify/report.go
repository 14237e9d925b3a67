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
	// NewError marks one that is failing on an error which the changes brought.
	NewError bool `json:"newError,omitempty"`
	// NewCUDAPackage names one that the changes bring into it, or into a derivation below it, that took none.
	NewCUDAPackage string     `json:"newCudaPackage,omitempty"`
	DeadPaths      []DeadPath `json:"deadPaths,omitempty"`
}

// Report is the outcome of Run.
type Report struct {
	// EquivalentOnly says that no fix was meant to change a derivation.
	EquivalentOnly bool `json:"equivalentOnly"`
	ChangedFiles   int  `json:"changedFiles"`
	// Unread are the changed files that no attribute with a derivation evaluated, so that nothing is known of them.
	Unread []string `json:"unread"`
	// SwitchedOff are those that were read, but whose migration lies under a condition that was off.
	SwitchedOff []string `json:"switchedOff"`
	Results     []Result `json:"results"`

	opts Options
	// best is the most that is known of any fixed file.
	best evidence
	// triedCUDA says that an entry point was called with CUDA on.
	triedCUDA bool
	// hasNoCUDA says that --paths had nothing to evaluate, since no file names a CUDA package.
	hasNoCUDA bool
	// unfulfilled are the attributes that the user named, and that give no derivation after the changes.
	unfulfilled []string
}

// WriteJSON prints the report as one object.
func (r Report) WriteJSON(w io.Writer) error {
	// Lists are lists even when empty.
	r.Unread, r.SwitchedOff = append([]string{}, r.Unread...), append([]string{}, r.SwitchedOff...)
	r.Results = append([]Result{}, r.Results...)
	encoder := json.NewEncoder(printableJSON{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Passed   bool     `json:"passed"`
		Failures []string `json:"failures"`
		Report
	}{r.Passed(), append([]string{}, r.failures()...), r})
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
