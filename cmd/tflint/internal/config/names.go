package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"tflint/rules"
	"tflint/rules/catalog"
)

// Nearest returns the valid name that the wrong one most likely stands for. Of equally near
// names it takes the first.
func Nearest(wrong string, valid []string) string {
	const longest = 100 // the distance costs the product of the lengths
	wrong = strings.ToLower(wrong[:min(len(wrong), longest)])
	distance := func(name string) int {
		edits := levenshtein.ComputeDistance(wrong, name)
		if len(wrong) > 2 && strings.Contains(name, wrong) {
			return min(edits, 2) // an abbreviation, as "joined" is of cudatoolkit-joined
		}
		return edits
	}
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}

// ParseRule returns the rule of that name.
func ParseRule(name string) (*rules.Rule, error) {
	if rule, ok := rules.Named(name); ok {
		return rule, nil
	}
	var names []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	return nil, fmt.Errorf("unknown rule %q; did you mean %q? `tflint rules` lists them", name, Nearest(name, names))
}

// ParseRules reads rule names that commas or spaces separate.
func ParseRules(list string) ([]*rules.Rule, error) {
	var parsed []*rules.Rule
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		rule, err := ParseRule(name)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, rule)
	}
	return parsed, nil
}

// ReleaseNames lists the names of the known releases, newest first.
func ReleaseNames() []string {
	names := []string{"unstable"}
	for _, release := range slices.Backward(catalog.Releases()) {
		names = append(names, release.String())
	}
	return names
}

// ParseRelease is [catalog.ParseRelease], with the nearest name in its error.
func ParseRelease(text string) (catalog.Release, error) {
	release, err := catalog.ParseRelease(text)
	if err != nil {
		bare := text[strings.IndexByte(text, '-')+1:]
		if year, month, ok := strings.Cut(bare, "."); ok && len(month) == 1 && month > "1" {
			bare = year + ".0" + month // as a spreadsheet or a hurried hand writes 25.05
		}
		return 0, fmt.Errorf("unknown release %q; did you mean %q? A release is YY.MM or unstable",
			text, Nearest(bare, ReleaseNames()))
	}
	return release, nil
}

// ParseCUDA reads "default" or a version.
func ParseCUDA(text, origin string) (*CUDA, error) {
	if text == "default" {
		return &CUDA{Origin: origin}, nil
	}
	version, err := catalog.ParseVersion(text)
	if err != nil {
		return nil, fmt.Errorf("unknown CUDA version %q; write X.Y, such as 12.8, or \"default\"", text)
	}
	return &CUDA{Version: version, Origin: origin}, nil
}

// Check reports a version that the release lacks, and says what it has.
func (c *CUDA) Check(facts *catalog.Facts) error {
	offer := facts.CUDA
	if c.Version.IsZero() || offer.Has(c.Version) {
		return nil
	}
	return fmt.Errorf("%s: nixpkgs %v has no CUDA %v; it offers %s. Choose one of those or \"default\", or another target with --nixpkgs",
		c.Origin, facts.Release, c.Version, offer)
}
